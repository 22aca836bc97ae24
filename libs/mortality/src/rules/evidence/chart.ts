import type { Observation } from '#ehr/pure';

export interface Point {
  readonly hour: number;
  readonly value: number;
}

/** Each measure's values in time order, one for each moment. Nothing in it is filled in. */
export type Chart = ReadonlyMap<string, readonly Point[]>;

const UNTESTABLE = 'gcs_verbal_untestable';
/** What `isVerbalUntestable` reads. */
export const VERBAL_VARIABLES = [UNTESTABLE, 'gcs_verbal'];
/** How long a charted FiO2 or ventilator flag is taken to hold. Both are charted every two to four hours. */
const SETTING_HOURS = 6;

/** The observations must be in time order, as a case's are. `variables` leaves out all others, unless it is empty. */
export function chartOf(observations: readonly Observation[], variables: readonly string[]): Chart {
  const chart = new Map<string, { hour: number; value: number; readings: number }[]>();
  for (const { variable, hour, value } of observations) {
    if (variables.length > 0 && !variables.includes(variable)) continue;
    const points = chart.get(variable);
    const last = points?.at(-1);
    if (!points) chart.set(variable, [{ hour, value, readings: 1 }]);
    else if (last?.hour !== hour) points.push({ hour, value, readings: 1 });
    // At one moment, two catheters' volumes add up, and an arterial line and a cuff are averaged.
    else last.value += variable === 'urine_output' ? value : (value - last.value) / ++last.readings;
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
