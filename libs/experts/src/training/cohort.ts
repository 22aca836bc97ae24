import type { ClinicalCase } from '#ehr/pure';
import { compareText, sha256, UsageError } from '#engine';
import type { Part } from '../bundle/split';
import type { Outcome } from './targets';

export interface LabelledStay {
  readonly stay: ClinicalCase;
  readonly outcome: Outcome;
}

export type Cohort = Readonly<Record<Part, readonly LabelledStay[]>>;

interface Patient {
  readonly id: string;
  readonly died: boolean;
}

/** With fewer, some fold would be fitted or scored without one of the outcomes. */
const LEAST_OF_EACH_OUTCOME = 5;

export const patientOf = ({ stay, outcome }: LabelledStay): Patient => ({
  id: stay.patientId ?? stay.caseId,
  died: outcome.died,
});

export function requireBothOutcomes(died: readonly boolean[], purpose: string): void {
  const deaths = died.filter(Boolean).length;
  if (Math.min(deaths, died.length - deaths) >= LEAST_OF_EACH_OUTCOME) return;
  throw new UsageError(
    `${purpose} needs at least ${LEAST_OF_EACH_OUTCOME} deaths and ${LEAST_OF_EACH_OUTCOME} survivors, ` +
      `and has ${deaths} and ${died.length - deaths}.`,
  );
}

/**
 * Gives each stay its patient's place in a seeded order, counted apart for patients who died and who did not.
 * It depends on the ids alone, and not on the order in which the stays were read.
 */
function places(stays: readonly Patient[], seed: string): { rank: number; of: number }[] {
  const everDied = new Map<string, boolean>();
  for (const { id, died } of stays) everDied.set(id, died || (everDied.get(id) ?? false));
  const found = new Map<string, { rank: number; of: number }>();
  for (const outcome of [true, false]) {
    const drawn = [...everDied].flatMap(([id, died]) => (died === outcome ? { id, lot: sha256(`${seed}:${id}`) } : []));
    drawn.sort((a, b) => compareText(a.lot, b.lot));
    drawn.forEach(({ id }, rank) => found.set(id, { rank, of: drawn.length }));
  }
  return stays.map(({ id }) => found.get(id)!);
}

/** Stratified by outcome. All stays of a patient share a fold. */
export function assignFolds(stays: readonly Patient[], folds: number, seed: number): number[] {
  return places(stays, `folds:${seed}`).map(({ rank }) => rank % folds);
}

/** Stratified by outcome. All stays of a patient share a part. */
export function splitCohort(
  stays: readonly LabelledStay[],
  shares: { test: number; fusion: number },
  seed: number,
): Cohort {
  const sorted = stays.toSorted((a, b) => compareText(a.stay.caseId, b.stay.caseId));
  const cohort: Record<Part, LabelledStay[]> = { experts: [], fusion: [], test: [] };
  places(sorted.map(patientOf), `parts:${seed}`).forEach(({ rank, of }, index) => {
    const place = (rank + 0.5) / of;
    const part = place < shares.test ? 'test' : place < shares.test + shares.fusion ? 'fusion' : 'experts';
    cohort[part].push(sorted[index]!);
  });
  return cohort;
}
