import { WINDOW_HOURS } from '#ehr/pure';
import { type Chart, type Hourly, firstHours, withSeries, withVariables } from '../features/chart';
import { kindOf } from '../features/series';
import { BENCHMARK_VARIABLES } from '../pure';

/** A vital sign that more stays than this lack is missing by habit of charting, not by accident. */
const HABITUALLY_MISSING = 0.1;
/** In training, such a sign is present this often, whatever was charted. */
const SHOWN_SHARE = 0.8;

export const isBenchmarkVariable = (variable: string): boolean => BENCHMARK_VARIABLES.includes(variable);

/** Draws the altered copies of a stay on which the experts are trained and calibrated. */
export class ViewMaker {
  private readonly donors = new Map<string, Hourly[]>();

  constructor(charts: readonly Chart[], variables: readonly string[]) {
    for (const variable of variables.filter((name) => kindOf(name) === 'vital')) {
      const donors = charts.map((chart) => chart.series.get(variable)).filter((hourly) => hourly !== undefined);
      if (donors.length < (1 - HABITUALLY_MISSING) * charts.length) this.donors.set(variable, donors);
    }
  }

  /** The vital signs whose presence these views make uninformative. */
  get neutralised(): string[] {
    return [...this.donors.keys()];
  }

  /** The whole stay. A habitually missing vital sign is withheld at random, or borrowed from a random stay. */
  complete(chart: Chart, random: () => number): Chart {
    let view = chart;
    for (const [variable, donors] of this.donors) {
      const donor = donors[Math.floor(random() * donors.length)]!;
      if (random() >= SHOWN_SHARE) view = withVariables(view, (name) => name !== variable);
      else if (!view.series.has(variable)) view = withSeries(view, variable, donor);
    }
    return view;
  }

  /** The stay cut short, or short of variables, or both. */
  partial(chart: Chart, random: () => number): Chart {
    const view = this.complete(chart, random);
    // Evenly spread in the logarithm, from 2 hours up: the first hours differ most from a whole stay.
    const cut = (): Chart => firstHours(view, Math.round(2 * (WINDOW_HOURS / 2) ** random()));
    const kind = random();
    if (kind < 0.5) return cut();
    const start = random() < 0.3 ? cut() : view;
    if (kind < 0.75) return withVariables(start, isBenchmarkVariable);
    const dropped = random() ** 2;
    const thinned = withVariables(start, () => random() >= dropped);
    const { age, sex, careUnit } = thinned.profile;
    const maybe = <T>(value: T): T | undefined => (random() < dropped ? undefined : value);
    return { ...thinned, profile: { age: maybe(age), sex: maybe(sex), careUnit: maybe(careUnit) } };
  }
}
