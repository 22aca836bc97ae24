import { z } from 'zod';
import { WINDOW_HOURS, type ClinicalCase } from '#ehr/pure';
import { chartOf } from '#mortality/rules';

/** A network's columns, in order, with the statistics of their measured values in training. */
export const scalesSchema = z.array(
  z.object({ variable: z.string(), mean: z.number(), deviation: z.number().positive(), median: z.number() }),
);
export type Scales = z.infer<typeof scalesSchema>;

export const standardScore = (value: number, { mean, deviation }: Scales[number]): number => (value - mean) / deviation;

/** A variable that was never measured, or never varied, could teach nothing, and gets no column. */
export function fitScales(stays: readonly ClinicalCase[], variables: readonly string[]): Scales {
  const measured = new Map<string, number[]>();
  for (const { observations } of stays) {
    for (const [variable, points] of chartOf(observations, variables)) {
      if (!measured.has(variable)) measured.set(variable, []);
      for (const { value } of points) measured.get(variable)!.push(value);
    }
  }
  return [...measured.keys()].sort().flatMap((variable) => {
    const values = Float64Array.from(measured.get(variable)!).sort();
    if (values[0] === values.at(-1)) return [];
    const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
    const deviation = Math.sqrt(values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / values.length);
    return { variable, mean, deviation, median: values[values.length >> 1]! };
  });
}

/** Hours by columns. A cell holds its hour's last standard score. Where `mask` is 0 nothing was measured. */
export function hourlySteps(stay: ClinicalCase, scales: Scales): Record<'values' | 'mask', Float32Array> {
  const values = new Float32Array(WINDOW_HOURS * scales.length);
  const mask = new Float32Array(values.length);
  const chart = chartOf(stay.observations, []);
  scales.forEach((scale, column) => {
    for (const { hour, value } of chart.get(scale.variable) ?? []) {
      const step = Math.max(0, Math.min(WINDOW_HOURS - 1, Math.floor(hour - (stay.fromHour ?? 0))));
      values[step * scales.length + column] = standardScore(value, scale);
      mask[step * scales.length + column] = 1;
    }
  });
  return { values, mask };
}
