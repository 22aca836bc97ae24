import { CARE_UNITS, type Profile, WINDOW_HOURS } from '#ehr/pure';
import { type Chart, type Hourly, isMeasured, isVentilated, withVariables } from './chart';
import {
  type Column,
  LEADING_WIDTH,
  type Layout,
  PROFILE_WIDTH,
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
  /** The variables and parts of the profile that were read. */
  readonly read: readonly string[];
  readonly coverage: Coverage;
}

/** A series in equal steps that end with the stay, and NaN for a step without a measurement. */
export function stepValues(name: string, hourly: Hourly, steps: number): number[] {
  const width = WINDOW_HOURS / steps;
  const summarise = kindOf(name) === 'amount' ? STATISTICS.rate : STATISTICS.mean;
  return Array.from({ length: steps }, (_, step) => {
    const end = hourly.length - (steps - 1 - step) * width;
    return end > 0 ? summarise(hourly.subarray(Math.max(0, end - width), end)) : NaN;
  });
}

/** Turns a chart into tensors. Training and serving both use it, so they cannot drift apart. */
export class Encoder {
  readonly sequenceColumns: readonly Column[];
  readonly summaryColumns: readonly Column[];
  readonly groups: readonly Column[];
  private readonly variables: ReadonlySet<string>;

  constructor(readonly layout: Layout) {
    this.sequenceColumns = sequenceColumns(layout);
    this.summaryColumns = summaryColumns(layout);
    this.groups = groupsOf(layout);
    this.variables = new Set(variablesOf(layout));
  }

  encode(whole: Chart): EncodedStay {
    const { steps, series, usual, unreadWhenVentilated } = this.layout;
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
    for (const { name, scale, summaries } of series) {
      const hourly = readSeries(chart, name);
      const marked = hasMeasuredColumn(name);
      if (hourly) {
        const isFlag = kindOf(name) === 'flag';
        let carried = 0;
        stepValues(name, hourly, steps).forEach((value, step) => {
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

    const lacking = usual.filter((variable) => !chart.series.has(variable)).length / Math.max(1, usual.length);
    const read = [...knownParts(chart.profile), ...chart.series.keys()].sort();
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
