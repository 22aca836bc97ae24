import type { Observation } from '#ehr/pure';
import { mean, sum } from '../numbers';

export interface Point {
  readonly hour: number;
  readonly value: number;
}

/** Each measure's values in time order, one for each moment. Nothing in it is filled in. */
export type Chart = ReadonlyMap<string, readonly Point[]>;

const UNTESTABLE = 'gcs_verbal_untestable';
/** How long a charted FiO2 or ventilator flag is taken to hold. Both are charted every two to four hours. */
const SETTING_HOURS = 6;

/** `variables` leaves out all others, unless it is empty. */
export function chartOf(observations: readonly Observation[], variables: readonly string[]): Chart {
  const moments = new Map<string, Map<number, number[]>>();
  for (const { variable, hour, value } of observations) {
    if (variables.length > 0 && !variables.includes(variable)) continue;
    const byHour = moments.get(variable) ?? new Map<number, number[]>();
    moments.set(variable, byHour.set(hour, [...(byHour.get(hour) ?? []), value]));
  }
  const chart = new Map<string, Point[]>();
  for (const [variable, byHour] of moments) {
    // An arterial line and a cuff may both report at one moment, and two catheters' volumes add up.
    const combine = variable === 'urine_output' ? sum : mean;
    const points = Array.from(byHour, ([hour, values]) => ({ hour, value: combine(values) }));
    chart.set(
      variable,
      points.sort((a, b) => a.hour - b.hour),
    );
  }
  return chart;
}

/** The last value at that hour or in the `within` hours before it. */
export function valueAt(points: readonly Point[] | undefined, hour: number, within: number): number | undefined {
  const point = points?.findLast((candidate) => candidate.hour <= hour);
  return point && hour - point.hour <= within ? point.value : undefined;
}

export function settingAt(chart: Chart, variable: string, hour: number): number | undefined {
  return valueAt(chart.get(variable), hour, SETTING_HOURS);
}

export function isVentilated(chart: Chart, hour: number): boolean {
  return settingAt(chart, 'mechanical_ventilation', hour) === 1 || settingAt(chart, UNTESTABLE, hour) === 1;
}

/** Whether the last word on the verbal response is that a tube prevents it. */
export function isVerbalUntestable(chart: Chart): boolean {
  const flag = chart.get(UNTESTABLE)?.at(-1);
  return flag?.value === 1 && flag.hour >= (chart.get('gcs_verbal')?.at(-1)?.hour ?? 0);
}
