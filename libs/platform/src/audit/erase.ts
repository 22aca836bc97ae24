import { ConsiliumError, messageOf, NotFoundError } from '#engine';
import { erase, findErasable, tokenOf, wasErased, type Records, type Target } from '#event-log';
import type { Host } from '../host';
import type { HasStreams } from '../runtime/streams';
import type { DeliberatingHost, WorkflowRegistration } from '../workflows/registration';
import { seal, type SealNeeds } from './sealer';

export type ErasureTarget = Target;
type ReportNeeds = Pick<Host<WorkflowRegistration>, 'log' | 'settings' | 'workflows'> &
  Pick<DeliberatingHost, 'deliberations'>;
export type ErasureNeeds = HasStreams & ReportNeeds & SealNeeds;

export interface ErasureReport {
  /** Whose records they are. Absent where none of them names a patient. */
  readonly patient?: {
    /** Names this patient and no other, as `AUTHORITY|VALUE`. */
    readonly reference: string;
    /** Each with its authority, where it has one. */
    readonly identifiers: readonly string[];
  };
  readonly caseIds: readonly string[];
  readonly deliberationIds: readonly string[];
  /** Where copies may remain. */
  readonly beyondReach: readonly string[];
}

/** What `eraseTarget` would do. It refuses in the same way. */
export async function planErasure(host: ReportNeeds, target: ErasureTarget): Promise<ErasureReport> {
  return reportOf(host, target, await findErasable((await host.log()).dataSource.manager, target));
}

export async function eraseTarget(
  host: ErasureNeeds,
  target: ErasureTarget,
  by: string,
  folders: readonly string[],
): Promise<ErasureReport> {
  const log = await host.log();
  const streams = await host.streams();
  const erased = await erase(log, target, by, folders);
  erased.deliberationIds.forEach((id) => streams.forget(id));
  // Also where nothing was found, since this may repeat an erasure whose rewriting failed.
  await log.rewriteFiles().catch((error: unknown) => {
    throw new ConsiliumError(
      `the records are erased, but the files still hold them, since they could not be rewritten: ${messageOf(error)}. ` +
        'That needs as much free space as the log takes, and is tried again at the next start or erasure.',
    );
  });
  const report = await reportOf(host, target, erased);
  await seal(host);
  return report;
}

export async function nothingFound(
  host: Pick<Host, 'log'>,
  { caseId, patientId, deliberationId }: Target,
): Promise<Error> {
  if (deliberationId !== undefined) return new NotFoundError(`deliberation ${deliberationId} is unknown or erased`);
  if (caseId === undefined) return new NotFoundError(`no case has the patient id '${patientId}'`);
  if (patientId !== undefined) return new NotFoundError(`patient '${patientId}' has no case with the id '${caseId}'`);
  const isErased = await wasErased((await host.log()).dataSource.manager, caseId);
  return new NotFoundError(`no case has the id '${caseId}'${isErased ? ': it was erased' : ''}`);
}

async function copiesOf(host: ReportNeeds, ids: readonly string[]): Promise<string[]> {
  const rows = await (await host.log()).directory.rows(ids);
  const places: string[] = [];
  for (const name of host.workflows.names) {
    const own = rows.filter(({ workflow }) => workflow === name).map(({ deliberationId }) => deliberationId);
    if (own.length > 0) places.push(...((await host.workflows.get(name).copiesOf?.(host, own)) ?? []));
  }
  return places;
}

async function reportOf(
  host: ReportNeeds,
  target: ErasureTarget,
  { patient, caseIds, deliberationIds }: Records,
): Promise<ErasureReport> {
  if (deliberationIds.length === 0) throw await nothingFound(host, target);
  const beyondReach = [
    ...(await copiesOf(host, deliberationIds)),
    'messages on Kafka topics, dead letters included, until their retention ends or they are compacted',
    'backups of the database or the data folder',
    'exports, reports and results that were written out, and the input files',
    'what a webhook or a FHIR server has been sent',
    "whatever a language model's provider keeps of its requests",
    ...(host.settings.databaseUrl
      ? ["deleted rows in PostgreSQL's files and write-ahead log, until VACUUM FULL and log recycling"]
      : []),
  ];
  const whose = patient && {
    reference: patient.reference,
    identifiers: patient.identifiers.map((it) => (it.authority ? tokenOf(it) : it.value)),
  };
  return { patient: whose, caseIds, deliberationIds, beyondReach };
}
