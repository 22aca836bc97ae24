import { Instruments } from './instruments';

/** The connections by which other systems send data in. */
export class InboundMetrics extends Instruments {
  readonly mllpMessages = this.counter(
    'consilium_mllp_messages_total',
    'Messages over MLLP: stored, not_icu, not_read (another type), erased, refused, or failed on this side.',
    ['outcome'],
  );
  readonly mllpPassedOver = this.counter(
    'consilium_mllp_passed_over_total',
    'Messages over MLLP that were not for an ICU, by the ward code in PV1-3.',
    ['ward'],
  );
  readonly mllpConnections = this.gauge('consilium_mllp_connections', 'Open MLLP connections.', []);
  readonly mllpDropped = this.counter(
    'consilium_mllp_dropped_connections_total',
    'MLLP connections that were closed: idle, limit, tls or not_mllp.',
    ['reason'],
  );
  readonly schemaLookUps = this.counter(
    'consilium_schema_registry_requests_total',
    'Requests to the Schema Registry: found, unknown or failed.',
    ['outcome'],
  );
}
