import { InProcessBus, OutboxRelay, route, type Bus, type BusLogger, type BusMessage, type KafkaBus } from '#bus';
import { CURRENT_NOTICE, type OutboxMessage } from '#event-log';
import type { Host } from '#platform';
import { publishCurrent, type CurrentTopicNeeds } from '#platform/bus/current-topic';
import { kafka, usesKafka, withKafka } from '#platform/bus/kafka';
import { eventTopicsOf } from '#platform/bus/layout';
import { isTraced, tracing } from '#platform/monitoring/tracing';

/** The way from the outbox to the stages. */
export interface Transport {
  /** Where this process's stages listen. */
  readonly bus: Bus;
  /** Set where they listen on Kafka. */
  readonly kafka?: KafkaBus;
  /** Call it once the stages listen: the in-process bus keeps nothing for later. */
  startRelay(): Pick<OutboxRelay, 'problem' | 'stop'>;
}

/**
 * A service with brokers takes its work from Kafka. A command never does, as it would be handed other processes' work.
 * It runs its stages in process, and its events go to Kafka for others to read, marked as waking nobody.
 */
export async function openTransport(host: Host & CurrentTopicNeeds, logger: BusLogger): Promise<Transport> {
  const { outbox, isEmbedded } = await host.log();
  const isService = host.mode === 'service';
  const remote = usesKafka(host) ? await host.use(kafka) : undefined;
  const bus = remote && isService ? remote : new InProcessBus(host.settings.kafka, logger);
  const mirror = isService ? undefined : remote;
  if (mirror) await withKafka(host, () => mirror.createTopics());

  const ownTopics = eventTopicsOf(host.workflows);
  const traces = await host.use(tracing);
  const messagesOf = (row: OutboxMessage): BusMessage[] => {
    const messages = route(row, ownTopics);
    const traceparent = isTraced(host.workflows, row.workflow) && traces?.traceparent(row.streamId);
    return traceparent ? messages.map((it) => ({ ...it, headers: { ...it.headers, traceparent } })) : messages;
  };
  const toStages = (rows: readonly OutboxMessage[]): Promise<void> => bus.publish(rows.flatMap(messagesOf));
  const toReaders = async (rows: readonly OutboxMessage[]): Promise<void> =>
    mirror?.publish(rows.filter(({ payload }) => payload !== null).flatMap((row) => messagesOf({ ...row, due: [] })));

  const isNotice = ({ topic }: OutboxMessage): boolean => topic === CURRENT_NOTICE;
  const eventsIn = (rows: readonly OutboxMessage[]): OutboxMessage[] => rows.filter((row) => !isNotice(row));
  const publish = async (rows: readonly OutboxMessage[]): Promise<void> => {
    await (mirror ? toReaders : toStages)(eventsIn(rows));
    if (remote) await publishCurrent(host, remote, rows.filter(isNotice));
  };

  return {
    bus,
    kafka: isService ? remote : undefined,
    startRelay() {
      const events = new OutboxRelay({ outbox, publish, recovers: isService, logger });
      // A current result is read before and after it is published, and no stage should wait for that.
      const notices = new OutboxRelay({ outbox, publish, recovers: false, logger });
      // Services that share the database may have the Kafka that this command was not told of.
      const leavesNotices = !remote && !isService && !isEmbedded;
      const relay = (rows: readonly OutboxMessage[]): void => {
        if (mirror) void toStages(eventsIn(rows));
        events.add(eventsIn(rows));
        if (!leavesNotices) notices.add(rows.filter(isNotice));
      };
      const unsubscribe = outbox.subscribe(relay, { hasReaders: remote !== undefined });
      return {
        get problem() {
          return events.problem ?? notices.problem;
        },
        async stop() {
          unsubscribe();
          await Promise.all([events.stop(), notices.stop()]);
        },
      };
    },
  };
}
