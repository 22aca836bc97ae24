/** What a panel shows, apart from how Grafana's JSON spells it. */
export interface Panel {
  readonly kind: 'stat' | 'lines' | 'stacked' | 'bars' | 'heatmap';
  readonly title: string;
  /** How to read it. Grafana shows this on hover. */
  readonly description: string;
  /** One of Grafana's unit ids. */
  readonly unit: string;
  /** PromQL by legend. */
  readonly queries: Readonly<Record<string, string>>;
  /** A stat turns red from this value up. */
  readonly alarmAt?: number;
  /** A stat shows these in place of its value: one below `alarmAt`, and one from there up. */
  readonly words?: { readonly calm: string; readonly alarm: string };
}

export interface Dashboard {
  readonly uid: string;
  readonly title: string;
  /** The panels of a row share its width. */
  readonly rows: readonly (readonly Panel[])[];
}

/** Matches the dashboard's workflow picker, and any further label matchers. */
export function chosen(metric: string, ...matchers: string[]): string {
  return `${metric}{${['workflow=~"$workflow"', ...matchers].join(', ')}}`;
}

/** For a figure over all workflows. A live stay completes at each look at its band, which is no result. */
export function results(metric: string): string {
  return chosen(metric, 'workflow!="stay"');
}

function sum(expression: string, by: string): string {
  return by ? `sum by (${by}) (${expression})` : `sum(${expression})`;
}

export function perSecond(series: string, by = ''): string {
  return sum(`rate(${series}[$__rate_interval])`, by);
}

export function perMinute(series: string, by = ''): string {
  return `60 * ${perSecond(series, by)}`;
}

/**
 * Over the time range on the screen. `increase` misses whatever a series counted before its first scrape,
 * which is all of a short burst, so a series that began within the range gives its whole value.
 */
export function total(series: string, by = ''): string {
  const range = `${series}[$__range]`;
  const ofNewSeries = `max_over_time(${range}) unless ${series} offset $__range unless resets(${range}) > 0`;
  return sum(`(${ofNewSeries}) or increase(${range})`, by);
}

export function quantile(share: number, buckets: string, by = ''): string {
  return `histogram_quantile(${share}, ${perSecond(buckets, by ? `le, ${by}` : 'le')})`;
}

/** Of results, so without live stays. */
export function mean(histogram: string, by = ''): string {
  return `${perSecond(results(`${histogram}_sum`), by)} / ${perSecond(results(`${histogram}_count`), by)}`;
}

/** For a count that has no series until the first event. */
export function orZero(expression: string): string {
  return `${expression} or vector(0)`;
}
