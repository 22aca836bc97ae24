import type { Registry } from 'prom-client';
import { readCards } from '#event-log';
import type { Committed, HasLog } from '#platform';
import { Instruments } from '#telemetry';
import { OUTCOME, wordFor, type OutcomeState } from '../rules';
import { readRecorded } from './recorded';

const RECENT_DAYS = 90;
/** Longer than it takes any stay to get from its first result to that of hour 48. */
const MARGIN_DAYS = 30;
const DAY_MS = 86_400_000;
/** The log is read again after twenty times as long as the last reading took, and at most this often. */
const REST_FACTOR = 20;
const LEAST_REST_MS = 10_000;

interface Tally {
  readonly outcome: string;
  stays: number;
  expected: number;
}

/** Empty where no outcome comes in, so that a site that sends none has no series, and no alert. */
async function tallyRecentStays(host: HasLog): Promise<Tally[]> {
  const since = new Date(Date.now() - RECENT_DAYS * DAY_MS);
  const horizon = new Date(since.getTime() - MARGIN_DAYS * DAY_MS);
  if ((await readCards((await host.log()).dataSource.manager, OUTCOME, horizon)).length === 0) return [];
  const tallies = ['died', 'survived', 'pending'].map((outcome) => ({ outcome, stays: 0, expected: 0 }));
  for (const { outcome, headline } of (await readRecorded({ log: () => host.log() }, { since, horizon })).stays) {
    if (!headline) continue;
    const tally = tallies.find((it) => it.outcome === (outcome ? wordFor(outcome.died) : 'pending'))!;
    tally.stays++;
    tally.expected += headline.risk;
  }
  return tallies;
}

/** The gauges are read from the log, so every replica reports the same values. */
export class OutcomeMetrics extends Instruments {
  private readonly reports = this.counter(
    'consilium_outcome_reports_total',
    'Outcomes and corrections that were recorded, by what they rest on.',
    ['basis'],
  );
  private tallies: Tally[] = [];
  private staleAt = 0;
  private reading?: Promise<void>;

  constructor(
    registry: Registry,
    private readonly host: HasLog,
  ) {
    super(registry);
    const sampler = (field: 'stays' | 'expected') => async () =>
      (await this.read()).map((tally) => ({ outcome: tally.outcome, value: tally[field] }));
    this.gauge(
      'consilium_outcome_stays',
      `Stays whose headline result was served in the last ${RECENT_DAYS} days: died, survived or pending.`,
      ['outcome'],
    )(sampler('stays'));
    this.gauge('consilium_outcome_expected_deaths', "The sum of the same stays' risks.", ['outcome'])(
      sampler('expected'),
    );
  }

  readonly count = ({ state }: Committed): void => {
    this.reports({ basis: (state as OutcomeState).reports.at(-1)!.basis });
    // A site's first outcome shows at once.
    if (this.tallies.length === 0) this.staleAt = 0;
  };

  private async read(): Promise<Tally[]> {
    const startedAt = performance.now();
    if (startedAt >= this.staleAt) {
      this.reading ??= tallyRecentStays(this.host)
        .then((tallies) => {
          this.tallies = tallies;
          this.staleAt = startedAt + Math.max(LEAST_REST_MS, REST_FACTOR * (performance.now() - startedAt));
        })
        .finally(() => (this.reading = undefined));
      await this.reading;
    }
    return this.tallies;
  }
}
