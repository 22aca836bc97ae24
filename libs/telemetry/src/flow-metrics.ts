import { exponentialBuckets, linearBuckets } from 'prom-client';
import type { Instruments } from './instruments';

/** From 5 ms, for the rules panel, to 3 hours, for a model outage that was waited out. */
const LATENCY_BUCKETS = exponentialBuckets(0.005, 2, 22);
const RISK_BUCKETS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1];
const ROUND_BUCKETS = [0, 1, 2, 3, 5, 10, 20, 30];

function define(make: Instruments) {
  return {
    received: make.counter('consilium_cases_received_total', 'Deliberations opened.', ['workflow']),
    completed: make.counter('consilium_cases_completed_total', 'Deliberations completed.', ['workflow']),
    failed: make.counter('consilium_cases_failed_total', 'Deliberations failed, by the stage at fault.', [
      'workflow',
      'stage',
    ]),
    rejected: make.counter('consilium_cases_rejected_total', 'Input refused at the door.', ['source']),
    deadLetters: make.counter('consilium_dead_letters_total', 'Messages set aside, by the topic that they came from.', [
      'topic',
    ]),
    stageDuration: make.histogram(
      'consilium_stage_duration_seconds',
      'Time that a woken stage worked.',
      ['workflow', 'stage'],
      LATENCY_BUCKETS,
    ),
    duration: make.histogram(
      'consilium_deliberation_duration_seconds',
      'Time from acceptance to result.',
      ['workflow'],
      LATENCY_BUCKETS,
    ),
    consumerLag: make.gauge('consilium_consumer_lag', 'Messages past the committed offset.', ['group', 'topic']),
    outboxAge: make.gauge('consilium_outbox_oldest_age_seconds', 'Age of the oldest event not yet published.', []),
    runnable: make.gauge('consilium_deliberations_runnable', 'Deliberations with work due.', []),
    rounds: make.histogram(
      'consilium_deliberation_rounds',
      'Rounds that a deliberation took.',
      ['workflow'],
      ROUND_BUCKETS,
    ),
    consensus: make.counter('consilium_consensus_total', 'Completed panels, by whether dissent remained.', [
      'workflow',
      'outcome',
    ]),
    risk: make.histogram('consilium_risk', 'Risk in results.', ['workflow'], RISK_BUCKETS),
    missingVariables: make.histogram(
      'consilium_missing_variables',
      "How many of the bundle's variables a case lacks.",
      ['workflow'],
      linearBuckets(0, 4, 11),
    ),
    missingVariable: make.counter('consilium_missing_variable_total', 'Cases that lack a variable.', [
      'workflow',
      'variable',
    ]),
  } as const;
}

export type FlowMetrics = ReturnType<typeof define>;
export const flowMetrics: (make: Instruments) => FlowMetrics = define;
