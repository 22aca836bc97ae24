import { type ClinicalCase, HOUR_MS } from '#ehr/pure';
import { ArchivedError, ErasedError } from '#engine';
import { findLiveStreams, type CurrentResult, type LiveStream, type StoredNames } from '#event-log';
import type { BedsideFields, MortalityState, Prediction } from '#mortality/rules';
import { sectionOf, type DeliberatingHost, type Result } from '#platform';
import { SUBMISSION } from '#platform/bus/current-topic';
import type { StayRow } from '../rules';
import { below, OUTLET_SETTINGS } from './settings';

/** The panel sits at least this often on a stay that is followed with the default options. */
const SITTING_HOURS = 24;

export type Live = LiveStream<Omit<StayRow, 'stayId'>>;

export interface Assessment {
  readonly id: string;
  readonly result: Result & Partial<Omit<Prediction, 'status'>>;
  readonly case: ClinicalCase;
  readonly recordedAt: string;
  /** When its newest value was measured, or arrived where that is not known. Epoch milliseconds. */
  readonly dataAt: number;
}

/** How a case stands now. Every outlet says this, each in its own form. */
export interface Bulletin {
  readonly series: string;
  readonly caseId: string;
  readonly names: StoredNames;
  /** Absent until a deliberation has finished. */
  readonly standing?: CurrentResult;
  /** The current result, or the failure in its place. Absent too where it is withdrawn. */
  readonly current?: Assessment;
  /** A later version of a whole case, whose critical values are known although its panel still sits. */
  readonly pending?: Assessment;
  readonly stay?: StayRow;
  /** The latest word, from whichever of those three has it. */
  readonly critical: BedsideFields['critical'];
  readonly urgency: BedsideFields['urgency'];
  readonly dataAt: number;
  /** The record goes on after the hours that `critical` and `urgency` are about. */
  readonly isPast: boolean;
  readonly isOld: boolean;
  readonly readAt: number;
}

export async function seriesOf(host: DeliberatingHost, { id, caseId, names, series }: Live): Promise<string> {
  const { writer } = await host.log();
  return series ?? (await writer.series.place({ workflow: 'mortality', caseId, names, source: id })).series;
}

/** `streamId` is any stream of the case. Undefined where the case is erased or archived. */
export async function readBulletin(
  host: DeliberatingHost,
  series: string,
  streamId: string,
): Promise<Bulletin | undefined> {
  const { directory, currentResults, dataSource } = await host.log();
  const [named] = await directory.rows([streamId]);
  const { caseId, patientId, encounterId, patientIdentifiers: identifiers = [] } = named ?? {};
  if (caseId === undefined) return undefined;
  const ofCaseId: Live[] = await findLiveStreams(dataSource.manager, { caseId });
  const allSeries = await Promise.all(ofCaseId.map((stream) => seriesOf(host, stream)));
  const live = ofCaseId.filter((_, index) => allSeries[index] === series);
  const standing = await currentResults.ofSeries(series);
  const open = live.find(({ card }) => card);
  const later = live.find((it) => it.series && !it.trigger && it.status === 'running' && it.id !== standing?.streamId);
  try {
    const current = standing && (await currentOf(host, standing));
    const begun = later && (await assessmentOf(host, later.id));
    const pending = begun?.result.critical ? begun : undefined;
    const stay = open?.card ? { ...open.card, stayId: open.id } : undefined;
    // A stay, open or not, knows better whose it is than the deliberations that it once opened.
    const speaker = open ?? (named?.workflow === 'stay' ? undefined : live[0]);
    const names = speaker?.names ?? { patientId, encounterId, identifiers };
    const { oldAfterHours } = sectionOf(host.settings, OUTLET_SETTINGS);
    const parts = { current, pending, stay };
    return { series, caseId, names, standing, ...parts, ...latestWord(parts, oldAfterHours, Date.now()) };
  } catch (error) {
    if (error instanceof ErasedError || error instanceof ArchivedError) return undefined;
    throw error;
  }
}

async function currentOf(host: DeliberatingHost, standing: CurrentResult): Promise<Assessment | undefined> {
  const { streamId, sequence, revision, trigger } = standing;
  if (streamId === null || sequence === null) return undefined;
  const assessment = await assessmentOf(host, streamId, sequence);
  // It may have been displaced this very moment, and is then followed by its successor.
  const { supersededBy, withdrawn, ...result } = assessment.result;
  return { ...assessment, result: { ...result, revision, trigger: trigger ?? SUBMISSION } };
}

async function assessmentOf(host: DeliberatingHost, id: string, until?: number): Promise<Assessment> {
  const view = await host.deliberations.view<MortalityState>(id, { until });
  const { profile, observations, unreadHours = 0 } = view.state.case;
  const [arrivedAt, recordedAt] = [view.events[0]!.time, view.events.at(-1)!.time];
  // A time with no zone cannot be compared with the clock.
  const admittedAt = profile.admittedAt?.endsWith('Z') ? Date.parse(profile.admittedAt) : Infinity;
  const measuredAt = admittedAt + (observations.at(-1)?.hour ?? 0) * HOUR_MS;
  const dataAt = Math.min(measuredAt, Date.parse(arrivedAt) - unreadHours * HOUR_MS);
  return { id, result: host.workflows.resultOf(view), case: view.state.case, recordedAt, dataAt };
}

export function latestWord(
  { current, pending, stay }: Pick<Bulletin, 'current' | 'pending' | 'stay'>,
  oldAfterHours: number,
  now: number,
): Pick<Bulletin, 'critical' | 'urgency' | 'dataAt' | 'isPast' | 'isOld' | 'readAt'> {
  const fedAt = Math.min(now, ...[stay?.lastMessageAt, stay?.measuredAt].flatMap((it) => (it ? Date.parse(it) : [])));
  const whole = pending ?? (current?.result.trigger === SUBMISSION ? current : undefined);
  const isLive = stay !== undefined && !(whole && (stay.hour === undefined || whole.dataAt > fedAt));
  const latest = isLive ? undefined : (pending ?? current);
  const { critical = [], urgency = 'routine' } = latest?.result ?? stay ?? {};
  const dataAt = latest?.dataAt ?? fedAt;
  const isOlder = (time: number, hours: number): boolean => now - time > hours * HOUR_MS;
  const isOld =
    isOlder(dataAt, oldAfterHours) ||
    (current !== undefined && isOlder(current.dataAt, oldAfterHours + (isLive ? SITTING_HOURS : 0)));
  return { critical, urgency, dataAt, isPast: Boolean(latest?.result.unreadHours), isOld, readAt: now };
}

/** The case's page in the console of the gateway at `base`. */
export function consoleLink(base: string, { caseId, stay, pending, current }: Bulletin): string {
  const id = (pending ?? current)?.id;
  const page = stay || !id ? `ward/stay?${new URLSearchParams({ caseId }).toString()}` : `deliberations/${id}`;
  return `${below(base, '').href}#/${page}`;
}
