export {
  type Bus,
  type BusLogger,
  type BusMessage,
  bytesOf,
  type Delivery,
  headerOf,
  type Listener,
  type ListenerOptions,
} from './bus';
export { dataOf, dueDeliberation, EVENTS_TOPIC, isForOtherStages, route, schemaIdOf, WAKE_TOPIC } from './cloud-events';
export { InProcessBus } from './in-process-bus';
export type { Subscription } from './kafka/cluster-status';
export { DEAD_LETTER_TOPIC, DEAD_LETTER_TOPICS, type DeadLetter } from './kafka/dead-letters';
export { KafkaBus } from './kafka/kafka-bus';
export { schemaHeaderOf } from './kafka/records';
export { OutboxRelay } from './outbox-relay';
export { pause, repeat, settlesWithin } from './waiting';
export { accessRules, planTopic, type AccessRule, type TopicPlan, type TopicSpec } from './kafka/provisioning';
