import { Instruments } from './instruments';

/** What goes to other systems. */
export class OutletMetrics extends Instruments {
  readonly attempts = this.counter(
    'consilium_delivery_attempts_total',
    'Attempts to send to another system, by whether it took the message, refused it, or must be tried again.',
    ['outlet', 'kind', 'outcome'],
  );
  readonly owed = this.gauge('consilium_deliveries', 'Deliveries that are waiting, or were refused.', [
    'outlet',
    'state',
  ]);
  readonly oldestAge = this.gauge(
    'consilium_delivery_oldest_age_seconds',
    'How long the oldest delivery has been waiting.',
    ['outlet'],
  );
  readonly cards = this.histogram(
    'consilium_cds_duration_seconds',
    'Time to answer a CDS Hooks call, by whether it gave a card or none, fitted two patients, or failed.',
    ['outcome'],
    [0.01, 0.025, 0.05, 0.1, 0.2, 0.5, 1, 2.5],
  );
  readonly feedback = this.counter('consilium_cds_feedback_total', 'Cards that were accepted or overridden.', [
    'outcome',
  ]);
  readonly refusedTokens = this.counter(
    'consilium_cds_refused_tokens_total',
    'Tokens of the EHR that were refused.',
    [],
  );
}
