import { chosen, orZero, perMinute, perSecond, quantile, results, total, type Dashboard } from './panel';

const received = chosen('consilium_cases_received_total');
const completed = chosen('consilium_cases_completed_total');
const failed = chosen('consilium_cases_failed_total');
const duration = chosen('consilium_deliberation_duration_seconds_bucket');
// Each replica of a group reports the whole group's lag.
const lag = 'max by (group, topic) (consilium_consumer_lag)';
// The demo is meant to end. A stopped container leaves service discovery, so it is never seen as down.
const up = 'up{job="consilium", service!="demo"}';
const goneServices = `count by (service) (last_over_time(${up}[1h])) unless count by (service) (${up})`;

export const throughput: Dashboard = {
  uid: 'consilium-throughput',
  title: 'Consilium: throughput',
  rows: [
    [
      {
        kind: 'stat',
        title: 'Completed per minute',
        description: 'Deliberations that reached a result.',
        unit: 'short',
        queries: { completed: perMinute(results('consilium_cases_completed_total')) },
      },
      {
        kind: 'stat',
        title: 'In progress',
        description: 'Accepted deliberations with work due. Intake pauses at maxOpen.',
        unit: 'short',
        queries: { runnable: 'max(consilium_deliberations_runnable)' },
      },
      {
        kind: 'stat',
        title: 'Failed',
        description: 'In this time range. `consilium retry --all` goes on from the failed steps.',
        unit: 'short',
        alarmAt: 1,
        queries: { failed: orZero(total(failed)) },
      },
      {
        kind: 'stat',
        title: 'Dead letters',
        description: 'Messages set aside in this time range.',
        unit: 'short',
        alarmAt: 1,
        queries: { messages: orZero(total('consilium_dead_letters_total')) },
      },
      {
        kind: 'stat',
        title: 'Services down',
        description: 'Replicas that do not answer, and services of the last hour that have no replica left.',
        unit: 'short',
        alarmAt: 1,
        queries: { down: orZero(`count(${up} == 0 or (${goneServices}))`) },
      },
    ],
    [
      {
        kind: 'lines',
        title: 'Cases in and out, per minute',
        description: 'In a burst, cases wait on the topic, so look at consumer lag too.',
        unit: 'short',
        queries: {
          'in: {{workflow}}': perMinute(received, 'workflow'),
          'completed: {{workflow}}': perMinute(completed, 'workflow'),
        },
      },
      {
        kind: 'lines',
        title: 'Cases in trouble, per minute',
        description: 'Rejected input never became a deliberation. A failed one can be retried.',
        unit: 'short',
        queries: {
          'failed in {{stage}}': perMinute(failed, 'stage'),
          'rejected from {{source}}': perMinute('consilium_cases_rejected_total', 'source'),
          'dead letters': perMinute('consilium_dead_letters_total'),
        },
      },
    ],
    [
      {
        kind: 'lines',
        title: 'End-to-end latency',
        description: 'From acceptance to result, with any wait for a model, a retry or a person.',
        unit: 's',
        queries: {
          'median: {{workflow}}': quantile(0.5, duration, 'workflow'),
          '95th percentile: {{workflow}}': quantile(0.95, duration, 'workflow'),
        },
      },
      {
        kind: 'lines',
        title: 'Stage latency, 95th percentile',
        description: 'From a stage taking a deliberation to its last due step.',
        unit: 's',
        queries: { '{{stage}}': quantile(0.95, chosen('consilium_stage_duration_seconds_bucket'), 'stage') },
      },
    ],
    [
      {
        kind: 'lines',
        title: 'Consumer lag',
        description: 'The lag of consilium.cases is the backlog. Empty without Kafka.',
        unit: 'short',
        queries: { '{{topic}} ({{group}})': lag },
      },
      {
        kind: 'lines',
        title: 'Outbox age',
        description: 'How long the oldest committed event has waited to be published.',
        unit: 's',
        queries: { oldest: 'max(consilium_outbox_oldest_age_seconds)' },
      },
    ],
    [
      {
        kind: 'lines',
        title: 'CPU',
        description: 'A service near one core needs another replica.',
        unit: 'percentunit',
        queries: {
          '{{service}} {{instance}}': perSecond('process_cpu_seconds_total{job="consilium"}', 'service, instance'),
        },
      },
      {
        kind: 'lines',
        title: 'Memory',
        description: 'Resident memory of each service.',
        unit: 'bytes',
        queries: { '{{service}} {{instance}}': 'process_resident_memory_bytes{job="consilium"}' },
      },
      {
        kind: 'lines',
        title: 'Event-loop delay, 99th percentile',
        description: 'A long delay holds up heartbeats and probes.',
        unit: 's',
        queries: { '{{service}} {{instance}}': 'nodejs_eventloop_lag_p99_seconds{job="consilium"}' },
      },
    ],
  ],
};
