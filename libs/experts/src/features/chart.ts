import { type ClinicalCase, type Profile, WINDOW_HOURS, findVariable } from '#ehr/pure';

/** One value an hour, and NaN where nothing was measured. */
export type Hourly = Float32Array;

/** A stay on an hourly grid. How often a value was charted within an hour is lost here, on purpose. */
export interface Chart {
  readonly profile: Profile;
  /** From admission to the last measurement, rounded up. Every series has this length. */
  readonly hours: number;
  readonly series: ReadonlyMap<string, Hourly>;
}

export const isMeasured = (value: number): boolean => !Number.isNaN(value);

export function chartOf(stay: Pick<ClinicalCase, 'profile' | 'observations'>): Chart {
  const tallies = new Map<string, { sums: Float64Array; counts: Uint32Array }>();
  for (const { variable, hour, value } of stay.observations) {
    if (hour < 0 || hour > WINDOW_HOURS) continue;
    let tally = tallies.get(variable);
    if (!tally) {
      tally = { sums: new Float64Array(WINDOW_HOURS), counts: new Uint32Array(WINDOW_HOURS) };
      tallies.set(variable, tally);
    }
    const bin = Math.max(0, Math.ceil(hour) - 1);
    tally.sums[bin]! += value;
    tally.counts[bin]! += 1;
  }
  const series = new Map<string, Hourly>();
  for (const [variable, { sums, counts }] of tallies) {
    const addsUp = findVariable(variable)?.kind === 'amount';
    const hourly = new Float32Array(WINDOW_HOURS).fill(NaN);
    counts.forEach((count, bin) => {
      if (count) hourly[bin] = sums[bin]! / (addsUp ? 1 : count);
    });
    series.set(variable, hourly);
  }
  return firstHours({ profile: stay.profile, hours: WINDOW_HOURS, series }, WINDOW_HOURS);
}

/** The chart as it stood at an earlier hour. */
export function firstHours(chart: Chart, limit: number): Chart {
  const kept = [...chart.series]
    .map(([variable, hourly]) => ({ variable, hourly, last: hourly.subarray(0, limit).findLastIndex(isMeasured) }))
    .filter(({ last }) => last >= 0);
  const hours = Math.max(1, ...kept.map(({ last }) => last + 1));
  const series = new Map(kept.map(({ variable, hourly }) => [variable, hourly.subarray(0, hours)]));
  return { profile: chart.profile, hours, series };
}

export function withVariables(chart: Chart, keep: (variable: string) => boolean): Chart {
  return { ...chart, series: new Map([...chart.series].filter(([variable]) => keep(variable))) };
}

/** Adds a series, cut or padded to the chart's length. */
export function withSeries(chart: Chart, variable: string, values: Hourly): Chart {
  const hourly = new Float32Array(chart.hours).fill(NaN);
  hourly.set(values.subarray(0, chart.hours));
  return hourly.some(isMeasured) ? { ...chart, series: new Map(chart.series).set(variable, hourly) } : chart;
}

export function isVentilated(chart: Chart): boolean {
  return chart.series.get('mechanical_ventilation')?.some((value) => value > 0) ?? false;
}
