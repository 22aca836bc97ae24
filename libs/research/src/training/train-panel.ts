import { canonicalJson, compareText, UsageError } from '#engine';
import { addHead, type Bundle, copyBundle, patientOf, requireBothOutcomes, Split } from '#experts';
import { findHead, type HeadIdentity } from '#experts/pure';
import type { EncoderPin } from '#knowledge/pure';
import { bundles } from '#mortality/host/experts';
import { type MortalityState, recordedFusionInput } from '#mortality/rules';
import type { DeliberatingHost } from '#platform';
import { embedReports, type LabelledReport } from './head-examples';
import { readStays } from './read-stays';
import { inSession, requireFreeFolder, type SessionOptions, type Trained } from './session';

export interface PanelOptions extends SessionOptions {
  /** Only the deliberations of these stays are used. Empty: all. */
  readonly paths: readonly string[];
  /** Writes the access log, before these deliberations are read. */
  logRead(ids: readonly string[]): Promise<void>;
}

/** The deliberations of one panel under one set of settings, by case. */
interface Recorded {
  readonly identity: HeadIdentity;
  readonly encoder: EncoderPin;
  readonly examples: Map<string, LabelledReport>;
  readonly test: Map<string, LabelledReport>;
}

const PAGE_SIZE = 500;

/** Newest first. */
async function* completedStates(
  host: DeliberatingHost,
  { logRead, recorded }: PanelOptions,
): AsyncGenerator<MortalityState> {
  const wanted = recorded && new Set(recorded.headlineIds);
  let cursor: string | undefined;
  do {
    const page = await host.deliberations.list({
      workflow: 'mortality',
      status: 'completed',
      includeEvaluations: true,
      limit: PAGE_SIZE,
      cursor,
    });
    const ids = page.rows.map(({ deliberationId }) => deliberationId).filter((id) => wanted?.has(id) ?? true);
    await logRead(ids);
    for (const id of ids) yield (await host.deliberations.view<MortalityState>(id)).state;
    cursor = page.nextCursor;
  } while (cursor);
}

async function gather(
  host: DeliberatingHost,
  bundle: Bundle,
  only: Set<string> | undefined,
  options: PanelOptions,
): Promise<Recorded[]> {
  const split = await Split.read(bundle.folder);
  const groups = new Map<string, Recorded>();
  const leftOut = new Map<string, number>();

  /** Returns why the deliberation cannot be used, if it cannot. */
  const take = (state: MortalityState): string | undefined => {
    const stay = state.case;
    const label = options.labels.find(stay);
    const recorded = recordedFusionInput(state);
    const part = split.partOf(stay);
    if (!label) return 'they have no label';
    if ((stay.observations.at(-1)?.hour ?? 0) > (label.cutoffHour ?? Infinity)) return "they run past the label's time";
    if (state.pinned.bundle.expertsId !== bundle.summary.expertsId) return "they used another bundle's experts";
    if (part === 'experts') return 'the experts were trained on their patients';
    if (!recorded) return 'no panel sat';
    const { encoder, identity, ...report } = recorded;
    if (!encoder) return 'they were run without a text encoder';

    const key = canonicalJson([identity, encoder.id]);
    const group = groups.get(key) ?? {
      identity: { ...identity, encoder: encoder.id },
      encoder,
      examples: new Map(),
      test: new Map(),
    };
    groups.set(key, group);
    const reports = part === 'test' ? group.test : group.examples;
    if (reports.has(stay.caseId)) return 'their case has a later one';
    reports.set(stay.caseId, { patient: patientOf({ stay, outcome: label }).id, died: label.died, ...report });
    return undefined;
  };

  const report = options.progress('Reading deliberations');
  let read = 0;
  for await (const state of completedStates(host, options)) {
    const reason = only && !only.has(state.case.caseId) ? undefined : take(state);
    if (reason) leftOut.set(reason, (leftOut.get(reason) ?? 0) + 1);
    report(++read, 0);
  }
  for (const [reason, count] of leftOut) options.notice(`warning: deliberations left out, since ${reason}: ${count}`);
  return [...groups].sort(([a], [b]) => compareText(a, b)).map(([, group]) => group);
}

function isWorthFitting({ identity, examples }: Recorded, bundle: Bundle, notice: (text: string) => void): boolean {
  const name = `panel ${identity.panel}, variant ${identity.variant}`;
  const existing = findHead(bundle.summary, identity);
  if (existing && existing.stays > examples.size) {
    notice(`warning: the head for ${name} is kept, since it was fitted on more stays (${existing.stays})`);
    return false;
  }
  try {
    const died = [...examples.values()].map(({ died }) => died);
    requireBothOutcomes(died, `A head for ${name}`);
    return true;
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    notice(`warning: ${error.message}`);
    return false;
  }
}

const byCaseId = (reports: Map<string, LabelledReport>): LabelledReport[] =>
  [...reports].sort(([a], [b]) => compareText(a, b)).map(([, report]) => report);

/** Copies the configured bundle, and adds a head for each panel and variant among the recorded deliberations. */
export async function trainPanel(host: DeliberatingHost, options: PanelOptions): Promise<Trained> {
  requireFreeFolder(options);
  const bundle = await (await host.use(bundles)).current();
  const named = options.paths.length > 0 ? await readStays(options.paths, options) : undefined;
  const only = named && new Set(named.stays.map(({ stay }) => stay.caseId));
  const groups = (await gather(host, bundle, only, options)).filter((group) =>
    isWorthFitting(group, bundle, options.notice),
  );
  if (!groups.length) {
    throw new UsageError(
      "No head can be fitted. With your panel and this bundle, 'consilium run' labelled stays that the experts have not seen.",
    );
  }
  const made = await inSession(options, async (session) => {
    const { draft, pool, progress } = session;
    await copyBundle(bundle.folder, draft);
    for (const { identity, encoder, ...reports } of groups) {
      const examples = await embedReports(host, encoder, byCaseId(reports.examples), progress);
      const test = await embedReports(host, encoder, byCaseId(reports.test), progress);
      await addHead(draft, pool, { identity, examples, test }, session);
    }
  });
  return { ...made, rejected: named?.rejected ?? 0 };
}
