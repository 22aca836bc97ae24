import type { Labels } from '#ehr';
import { plural } from '#ehr/pure';
import { ArchivedError, compareText, ErasedError, mapConcurrently, UsageError } from '#engine';
import type { LabelledStay, Progress } from '#experts';
import type { MortalityState } from '#mortality/rules';
import { isScorable, readRecorded, type ScorableStay, type Selection } from '#outcome/host/recorded';
import type { DeliberatingHost, DeliberationView } from '#platform';

export interface CohortOptions {
  readonly selection: Selection;
  readonly progress: Progress;
  readonly notice: (text: string) => void;
  /** Writes the access log, before these deliberations are read. */
  logRead(ids: readonly string[]): Promise<void>;
}

const READ_AT_ONCE = 16;

/** The stays that `eval --recorded` scores, in the order of their ids. It says what is left out. */
export async function recordedCohort(
  host: DeliberatingHost,
  { selection, notice }: CohortOptions,
): Promise<ScorableStay[]> {
  const { stays } = await readRecorded(host, selection);
  const cohort = stays.filter(isScorable).sort((a, b) => compareText(a.caseId, b.caseId));
  const pending = stays.filter(({ outcome }) => !outcome).length;
  const late = stays.length - pending - cohort.length;
  if (pending > 0) {
    notice(
      `warning: ${plural(pending, 'stay')} left out for want of an outcome. Early outcomes are mostly deaths and ` +
        'quick discharges: --until can end the cohort where all are known.',
    );
  }
  if (late > 0)
    notice(`warning: ${plural(late, 'stay')} left out, with no result by hour 48 that came before the outcome`);
  return cohort;
}

/** Maps each stay's headline deliberation, without holding them all. */
export async function mapHeadlines<Value>(
  host: DeliberatingHost,
  cohort: readonly ScorableStay[],
  { progress, notice, logRead }: CohortOptions,
  map: (view: DeliberationView<MortalityState>, stay: ScorableStay) => Value | Promise<Value>,
): Promise<Value[]> {
  await logRead(cohort.map(({ headline }) => headline.deliberationId));
  const mapped = mapConcurrently(cohort, READ_AT_ONCE, async (stay): Promise<Value[]> => {
    try {
      return [await map(await host.deliberations.view<MortalityState>(stay.headline.deliberationId), stay)];
    } catch (error) {
      if (error instanceof ArchivedError || error instanceof ErasedError) return [];
      throw error;
    }
  });
  const report = progress('Reading deliberations');
  const values: Value[] = [];
  for await (const some of mapped) report(values.push(...some), cohort.length);
  const gone = cohort.length - values.length;
  if (gone > 0) notice(`warning: ${plural(gone, 'stay')} left out, whose deliberation is archived or erased`);
  return values;
}

/** The recorded cohort in the forms that training takes. */
export interface TrainingCohort {
  readonly labels: Labels;
  readonly headlineIds: readonly string[];
  readStays(): Promise<LabelledStay[]>;
}

export async function trainingCohort(host: DeliberatingHost, options: CohortOptions): Promise<TrainingCohort> {
  const cohort = await recordedCohort(host, options);
  if (cohort.length === 0)
    throw new UsageError("No recorded stay has an outcome to learn from. 'consilium outcomes add' records some.");
  const keyOf = ({ caseId, patientId }: Pick<ScorableStay, 'caseId' | 'patientId'>): string =>
    JSON.stringify([caseId, patientId]);
  const labels = new Map(cohort.map((stay) => [keyOf(stay), { died: stay.outcome.died }]));
  return {
    labels: { size: labels.size, warnings: [], find: (stay) => labels.get(keyOf(stay)), listed: () => [] },
    headlineIds: cohort.map(({ headline }) => headline.deliberationId),
    readStays: () =>
      mapHeadlines(host, cohort, options, ({ state }, { outcome: { died } }) => ({
        stay: state.case,
        outcome: { died },
      })),
  };
}
