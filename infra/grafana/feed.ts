import { orZero, perMinute, perSecond, quantile, total, type Dashboard } from './panel';

// Every replica reads these gauges from the database.
const stays = 'max by (state) (consilium_open_stays)';
const staysIn = (states: string): string => `sum(max by (state) (consilium_open_stays{state=~"${states}"}))`;
const silence = 'min by (source) (consilium_feed_silence_seconds)';
const allowedSilence = 'max by (source) (consilium_feed_limit_seconds{of="silence"})';
const NOT_CURRENT = 'old|behind|failed';

const messages = 'consilium_feed_messages_total';
const values = 'consilium_feed_values_total';
const delay = 'consilium_feed_delay_seconds_bucket';

const shareOf = (metric: string, outcomes: string): string =>
  `${perSecond(`${metric}{${outcomes}}`, 'source, outcome')} / on (source) group_left ${perSecond(metric, 'source')}`;

function meanMagnitude(range: string): string {
  const sumOf = (power: number): string =>
    `sum by (source, variable) (rate(consilium_feed_magnitude_total{power="${power}"}${range}))`;
  return `${sumOf(1)} / ${sumOf(0)}`;
}

export const feed: Dashboard = {
  uid: 'consilium-feed',
  title: 'Consilium: the feed',
  rows: [
    [
      {
        kind: 'stat',
        title: "Is every patient's risk current?",
        description:
          'No, if an open stay has had no value for outlets.oldAfterHours, or its assessment is overdue or has failed.',
        unit: 'short',
        alarmAt: 1,
        words: { calm: 'Yes', alarm: 'No' },
        queries: { 'not current': staysIn(NOT_CURRENT) },
      },
      {
        kind: 'stat',
        title: 'Open stays',
        description: 'Those on the ward board. The ones with no risk have too little data for one.',
        unit: 'short',
        queries: { current: staysIn('current'), 'not current': staysIn(NOT_CURRENT), 'no risk': staysIn('no_risk') },
      },
      {
        kind: 'stat',
        title: 'Silent sources',
        description: 'Those that have sent nothing for longer than their silentMinutes.',
        unit: 'short',
        alarmAt: 1,
        queries: { silent: `sum(${silence} > bool ${allowedSilence})` },
      },
      {
        kind: 'stat',
        title: 'Longest wait at an outlet',
        description: 'A current risk that has not reached the EHR helps nobody. Empty where no outlet runs.',
        unit: 's',
        alarmAt: 300,
        queries: { oldest: 'max(consilium_delivery_oldest_age_seconds)' },
      },
    ],
    [
      {
        kind: 'stacked',
        title: 'Open stays, by the state of their risk',
        description: '`old` points to a source or to a missed discharge. `behind` and `failed` point to Consilium.',
        unit: 'short',
        queries: { '{{state}}': stays },
      },
      {
        kind: 'lines',
        title: "Time since each source's last message",
        description: 'It is kept in the database, so a restart does not hide a silence.',
        unit: 's',
        queries: { '{{source}}': silence },
      },
      {
        kind: 'lines',
        title: 'Delay',
        description: "The age of a message's newest value once it is stored. It needs times with a zone.",
        unit: 's',
        queries: {
          'median: {{source}}': quantile(0.5, delay, 'source'),
          '95th percentile: {{source}}': quantile(0.95, delay, 'source'),
        },
      },
    ],
    [
      {
        kind: 'stacked',
        title: 'Messages per minute',
        description: 'By every way in.',
        unit: 'short',
        queries: { '{{source}}': perMinute(messages, 'source') },
      },
      {
        kind: 'lines',
        title: 'Messages not stored',
        description: '`unread` ones are of a type that is not read, and `passed_over` ones are for no ICU stay.',
        unit: 'percentunit',
        queries: { '{{source}}: {{outcome}}': shareOf(messages, 'outcome!="stored"') },
      },
      {
        kind: 'lines',
        title: 'Values left out',
        description: 'A steady share of unknown variables is usual. A step up is a changed code, unit or format.',
        unit: 'percentunit',
        queries: { '{{source}}: {{outcome}}': shareOf(values, 'outcome!="read"') },
      },
    ],
    [
      {
        kind: 'lines',
        title: 'Values of each variable, per minute',
        description: 'A line that falls to zero alone is a variable that has vanished.',
        unit: 'short',
        queries: { '{{source}}: {{variable}}': perMinute('consilium_feed_variable_total', 'source, variable') },
      },
      {
        kind: 'lines',
        title: 'Scale of each variable',
        description:
          'Its geometric mean over an hour, as a multiple of that over this time range. A step is a new unit.',
        unit: 'short',
        queries: {
          '{{source}}: {{variable}}': `2 ^ (${meanMagnitude('[1h]')} - ${meanMagnitude('[$__range] @ end()')})`,
        },
      },
    ],
    [
      {
        kind: 'lines',
        title: 'MLLP',
        description: 'Open connections, and what went wrong on them per minute.',
        unit: 'short',
        queries: {
          connections: 'sum(consilium_mllp_connections)',
          'closed: {{reason}}': perMinute('consilium_mllp_dropped_connections_total', 'reason'),
          'failed on this side': perMinute('consilium_mllp_messages_total{outcome="failed"}'),
        },
      },
      {
        kind: 'bars',
        title: 'Wards passed over',
        description: 'The busiest in this time range. List an ICU that stands here under `icu` in the mapping.',
        unit: 'short',
        queries: { '{{ward}}': `topk(10, ${total('consilium_mllp_passed_over_total', 'ward')})` },
      },
      {
        kind: 'lines',
        title: 'Kafka',
        description: 'Messages of the feed that wait, and trouble per minute.',
        unit: 'short',
        queries: {
          waiting: 'max(consilium_consumer_lag{topic=~".*[.]observations"})',
          'dead letters': perMinute('consilium_dead_letters_total{topic=~".*[.]observations"}'),
          'Schema Registry failures': orZero(perMinute('consilium_schema_registry_requests_total{outcome="failed"}')),
        },
      },
    ],
    [
      {
        kind: 'lines',
        title: 'Deliveries per minute',
        description: 'A failed attempt is made again. A refused one waits for `consilium deliveries resend`.',
        unit: 'short',
        queries: { '{{outlet}}: {{outcome}}': perMinute('consilium_delivery_attempts_total', 'outlet, outcome') },
      },
      {
        kind: 'lines',
        title: 'Deliveries owed',
        description: '`consilium deliveries` lists them, with their causes.',
        unit: 'short',
        queries: { '{{outlet}}: {{state}}': 'max by (outlet, state) (consilium_deliveries)' },
      },
      {
        kind: 'lines',
        title: 'CDS Hooks calls per minute',
        description: 'Calls by their answer, what clinicians did with the cards, and tokens that were refused.',
        unit: 'short',
        queries: {
          '{{outcome}}': perMinute('consilium_cds_duration_seconds_count', 'outcome'),
          'feedback: {{outcome}}': perMinute('consilium_cds_feedback_total', 'outcome'),
          'refused tokens': orZero(perMinute('consilium_cds_refused_tokens_total')),
        },
      },
      {
        kind: 'lines',
        title: 'CDS Hooks latency, 95th percentile',
        description: 'A clinician waits for this on opening a chart.',
        unit: 's',
        queries: { cards: quantile(0.95, 'consilium_cds_duration_seconds_bucket') },
      },
    ],
  ],
};
