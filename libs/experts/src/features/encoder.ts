import { CARE_UNITS, indexBy, type Profile, WINDOW_HOURS } from '#ehr/pure';
import { TESTING } from '../pure';
import { type Chart, type Hourly, isMeasured, isVentilated, withVariables } from './chart';
import { distanceOn, standingLevels } from './distance';
import {
  type Column,
  LEADING_WIDTH,
  type Layout,
  PROFILE_WIDTH,
  type SeriesLayout,
  groupsOf,
  hasMeasuredColumn,
  sequenceColumns,
  summaryColumns,
  variablesOf,
} from './layout';
import { rescale } from './rank-scale';
import { kindOf, readSeries } from './series';
import { STATISTICS } from './statistics';

/** How much of a whole record a stay has. Calibration depends on it. */
export interface Coverage {
  readonly hours: number;
  /** The share of the usual variables that it lacks. */
  readonly lacking: number;
}

/** In both tensors zero means "not known", so withholding a variable is zeroing its columns. */
export interface EncodedStay {
  /** Steps by columns. The last step ends with the stay, and steps before admission are zero. */
  readonly sequence: Float32Array;
  readonly summary: Float32Array;
  /** The variables and parts of the profile that were read, and `TESTING` where any test was. */
  readonly read: readonly string[];
  readonly coverage: Coverage;
}

type Series = Pick<SeriesLayout, 'name' | 'distance'>;

/** A series as the experts read it, before it is scaled. */
export function valuesOf(chart: Chart, { name, distance }: Series): Hourly | undefined {
  if (!distance) return readSeries(chart, name);
  const values = standingLevels(chart, name);
  if (!values) return undefined;
  for (let hour = 0; hour < values.length; hour++)
    values[hour] = distanceOn(distance.range, distance.side, values[hour]!);
  return values;
}

/** A series in equal steps that end with the stay, and NaN for a step without a measurement. */
export function stepValues({ name, distance }: Series, hourly: Hourly, steps: number): number[] {
  const width = WINDOW_HOURS / steps;
  const isAmount = kindOf(name) === 'amount' && !distance;
  const values: number[] = [];
  for (let end = hourly.length - (steps - 1) * width; end <= hourly.length; end += width) {
    const start = Math.max(0, end - width);
    let sum = 0;
    let measured = 0;
    for (let hour = start; hour < end; hour++) {
      if (!isMeasured(hourly[hour]!)) continue;
      sum += hourly[hour]!;
      measured++;
    }
    values.push(measured ? sum / (isAmount ? end - start : measured) : NaN);
  }
  return values;
}

/** Turns a chart into tensors. Training and serving both use it, so they cannot drift apart. */
export class Encoder {
  readonly sequenceColumns: readonly Column[];
  readonly summaryColumns: readonly Column[];
  readonly groups: readonly Column[];
  private readonly variables: ReadonlySet<string>;
  private readonly summaryPlaces: ReadonlyMap<string, readonly number[]>;

  constructor(readonly layout: Layout) {
    this.sequenceColumns = sequenceColumns(layout);
    this.summaryColumns = summaryColumns(layout);
    this.groups = groupsOf(layout);
    this.variables = new Set(variablesOf(layout));
    this.summaryPlaces = indexBy([...this.summaryColumns.keys()], (place) => this.summaryColumns[place]!.group);
  }

  /** Where a group's columns are in the summary. */
  summaryColumnsOf(group: string): readonly number[] {
    return this.summaryPlaces.get(group) ?? [];
  }

  get readsDistances(): boolean {
    return this.layout.series.some(({ distance }) => distance);
  }

  encode(whole: Chart): EncodedStay {
    const { steps, series, usual, unreadWhenVentilated, tested = [] } = this.layout;
    const unread = isVentilated(whole) ? unreadWhenVentilated : [];
    const chart = withVariables(whole, (variable) => this.variables.has(variable) && !unread.includes(variable));
    const width = this.sequenceColumns.length;
    const sequence = new Float32Array(steps * width);
    const summary = new Float32Array(this.summaryColumns.length);

    const profile = this.encodeProfile(chart.profile);
    summary.set([...profile, (chart.hours - WINDOW_HOURS) / 24]);
    for (let step = steps - Math.ceil((chart.hours * steps) / WINDOW_HOURS); step < steps; step++) {
      sequence.set(profile, step * width);
      sequence[step * width + PROFILE_WIDTH] = 1;
    }

    let [sequenceAt, summaryAt] = [LEADING_WIDTH, LEADING_WIDTH];
    for (const one of series) {
      const { name, scale, summaries } = one;
      const hourly = valuesOf(chart, one);
      const marked = hasMeasuredColumn(this.layout, name);
      if (hourly) {
        const isFlag = kindOf(name) === 'flag';
        let carried = 0;
        stepValues(one, hourly, steps).forEach((value, step) => {
          if (isFlag) carried = Number(isMeasured(value));
          else if (isMeasured(value)) carried = rescale(scale, value);
          sequence[step * width + sequenceAt] = carried;
          if (marked) sequence[step * width + sequenceAt + 1] = Number(isMeasured(value));
        });
        summaries.forEach(({ statistic, scale }, index) => {
          const value = STATISTICS[statistic](hourly);
          summary[summaryAt + index] = scale ? rescale(scale, value) : value;
        });
      }
      sequenceAt += marked ? 2 : 1;
      summaryAt += summaries.length;
    }

    tested.forEach((name, index) => {
      const hourly = chart.series.get(name);
      if (!hourly) return;
      stepValues({ name }, hourly, steps).forEach((value, step) => {
        sequence[step * width + sequenceAt + index] = Number(isMeasured(value));
      });
      // A ventilator sends its settings all the time.
      summary[summaryAt + index] = STATISTICS[kindOf(name) === 'setting' ? 'present' : 'count'](hourly);
    });

    const testing = tested.some((name) => chart.series.has(name)) ? [TESTING] : [];
    const lacking = usual.filter((variable) => !chart.series.has(variable)).length / Math.max(1, usual.length);
    const read = [...knownParts(chart.profile), ...chart.series.keys(), ...testing].sort();
    return { sequence, summary, read, coverage: { hours: chart.hours, lacking } };
  }

  private encodeProfile({ age, sex, careUnit }: Profile): number[] {
    const sexScore = sex ? { male: 0.5, female: -0.5 }[sex] : 0;
    return [rescale(this.layout.age, age ?? NaN), sexScore, ...CARE_UNITS.map((unit) => Number(unit === careUnit))];
  }
}

function knownParts({ age, sex, careUnit }: Profile): string[] {
  const known = { age: age !== undefined, sex: sex !== undefined, care_unit: CARE_UNITS.some((u) => u === careUnit) };
  return Object.entries(known).flatMap(([part, isKnown]) => (isKnown ? [part] : []));
}
