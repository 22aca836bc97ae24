import { referenceRange } from '#ehr/pure';
import { findMeasure } from '../../evidence/measures';
import type { Assessed } from '../../state';

/** Targets of treatment that are no edge of a reference range, and no criterion's threshold. */
const TARGETS: Readonly<Record<string, readonly number[]>> = {
  // Surviving Sepsis Campaign, Crit Care Med 2021.
  mean_bp: [65],
  hemoglobin: [7],
  // KDIGO 2012, in mL/kg/h.
  urine_output: [0.5],
  // NEWS2's second scale (88 to 92%), and the BTS guideline on oxygen (94 to 98%; Thorax 2017).
  oxygen_saturation: [88, 92, 94, 98],
};

/** The numbers that a doctor may hold a measure against without having been shown them. */
export function thresholdsOf({ pinned: { catalogue, settings } }: Assessed, subject: string): number[] {
  const measure = findMeasure(catalogue, subject) ?? {};
  const ranges = ([undefined, 'male', 'female'] as const).map((sex) => referenceRange(measure, sex));
  const criteria = settings.criteria.filter((criterion) => criterion.measure === subject);
  const { below, above } = settings.critical[subject] ?? {};
  return [
    ...ranges.flatMap((range) => [range?.low, range?.high]),
    ...criteria.flatMap(({ grades }) => grades.map(([threshold]) => threshold)),
    ...[below, above, ...(TARGETS[subject] ?? [])],
  ].filter((threshold) => typeof threshold === 'number');
}
