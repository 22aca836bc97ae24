import { Instruments } from './instruments';

/** A value from over ten minutes ahead shows a wrong clock or zone. */
const DELAY_BUCKETS = [-600, 0, 5, 15, 60, 120, 300, 600, 900, 1800, 2700, 3600, 5400, 7200, 14_400, 43_200, 86_400];

/** The live feed by its sources, and the stays that depend on it. */
export class FeedMetrics extends Instruments {
  readonly openStays = this.gauge(
    'consilium_open_stays',
    'Stays on the board, by their risk: current, no_risk (too little data), old, behind (work is overdue) or failed.',
    ['state'],
  );
  readonly silence = this.gauge('consilium_feed_silence_seconds', "Time since a source's last message.", ['source']);
  readonly limits = this.gauge(
    'consilium_feed_limit_seconds',
    'The silence or delay that the settings allow a source.',
    ['source', 'of'],
  );
  readonly delay = this.histogram(
    'consilium_feed_delay_seconds',
    "The age of a message's newest value once it is stored.",
    ['source'],
    DELAY_BUCKETS,
  );
  readonly messages = this.counter(
    'consilium_feed_messages_total',
    'Messages: stored, passed_over (for no ICU stay), unread (another type) or refused.',
    ['source', 'outcome'],
  );
  readonly values = this.counter(
    'consilium_feed_values_total',
    'Values of stored messages: read, or left out as unknown, unit, unreadable, untimed or impossible.',
    ['source', 'outcome'],
  );
  readonly variables = this.counter('consilium_feed_variable_total', 'Values of each variable.', [
    'source',
    'variable',
    'kind',
  ]);
  readonly magnitudes = this.counter(
    'consilium_feed_magnitude_total',
    'Sums of log2(1024 × value) to the power 0, 1 and 2, which give the scale and spread of a variable.',
    ['source', 'variable', 'power'],
  );
}
