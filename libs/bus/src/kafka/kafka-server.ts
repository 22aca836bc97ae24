import { once } from 'node:events';
import { KafkaContext, ServerKafka } from '@nestjs/microservices';
import type { Consumer, Kafka } from 'kafkajs';
import { messageOf } from '#engine';
import type { BusLogger, Delivery, Listener, ListenerOptions, ListenerState } from '../bus';
import { Dispatcher } from '../dispatcher';
import type { KafkaSettings } from '../settings';
import { backoffMs, pause } from '../waiting';
import type { DeadLetters } from './dead-letters';
import { Membership } from './membership';
import type { KafkaRecord } from './records';
import type { Topics } from './topics';

const LOOK_AGAIN_MS = 500;

export interface KafkaParts {
  readonly kafka: Kafka;
  readonly topics: Topics;
  readonly deadLetters: DeadLetters;
  readonly settings: KafkaSettings;
  readonly logger: BusLogger;
}

/** Nest's Kafka transport, with handlers in a bounded window, and a consumer that is replaced whenever it fails. */
export class KafkaServer extends ServerKafka implements Listener {
  private readonly dispatcher: Dispatcher;
  private readonly drained = new AbortController();
  private supervision?: Promise<void>;
  /** Cleared by a fetch that works, and not by a join: a batch that cannot be read fails only after the join. */
  private failure?: string = 'it has not joined its group yet';

  constructor(
    private readonly listenerOptions: ListenerOptions,
    private readonly parts: KafkaParts,
  ) {
    super({});
    this.dispatcher = new Dispatcher(listenerOptions, parts.settings, parts.logger);
  }

  override createClient<T>(): T {
    return this.parts.kafka as T;
  }

  /** Returns at once. A service may well start before its broker, and `state` tells when it consumes. */
  override async start(callback: () => void): Promise<void> {
    this.supervision = this.supervise();
    callback();
  }

  override async close(): Promise<void> {
    if (!this.dispatcher.stopping.aborted) {
      await this.dispatcher.drain();
      this.drained.abort();
    }
    await this.supervision;
  }

  state(): ListenerState {
    const { stopped, waiting } = this.dispatcher.state();
    const aside = this.listenerOptions.standsAside?.();
    return aside ? { waiting: aside } : { stopped: this.failure ?? stopped, waiting };
  }

  private async supervise(): Promise<void> {
    const { kafka, topics, settings, logger, deadLetters } = this.parts;
    const { group } = this.listenerOptions;
    const subscriptions = [...this.messageHandlers.keys()];
    const closed = once(this.drained.signal, 'abort').then(() => undefined);
    let failures = 0;

    while (!this.dispatcher.stopping.aborted) {
      if (this.listenerOptions.standsAside?.()) {
        await pause(LOOK_AGAIN_MS, this.dispatcher.stopping);
        continue;
      }
      let current = true;
      const membership = new Membership({
        kafka,
        topics,
        group,
        subscriptions,
        sessionTimeoutMs: settings.sessionTimeoutSeconds * 1000,
        dispatcher: this.dispatcher,
        mustLeave: () => this.listenerOptions.standsAside?.(),
        jobFor: (record, consumer) => ({
          handle: (delivery) => this.deliver(delivery, record, consumer),
          setAside: (error) => deadLetters.add(record, group, error),
        }),
        onJoin: (partitions) => failures === 0 && logger.info({ group, partitions }, 'Joined the consumer group'),
        onCommitFailure: (cause) =>
          logger.warn({ group, cause }, 'Offsets cannot be committed; messages may be handled again'),
        onFetch: () => {
          if (!current) return;
          if (failures > 0) logger.info({ group }, 'Consuming again');
          [this.failure, failures] = [undefined, 0];
        },
      });
      const consuming = topics.ensure(subscriptions).then(() => (current ? membership.run() : undefined), messageOf);
      const cause = await Promise.race([consuming, closed]);
      current = false;
      if (cause !== undefined && cause !== this.failure) logger.warn({ group, cause }, 'Not consuming; trying again');
      this.failure = cause ?? 'it has been stopped';
      await membership.leave();
      if (cause !== undefined) topics.forgetWhichExist();
      await pause(backoffMs(++failures), this.dispatcher.stopping);
    }
  }

  private deliver(delivery: Delivery, { topic, partition }: KafkaRecord, consumer: Consumer): Promise<unknown> {
    // The fetch loop sends the heartbeats, and events leave through the outbox, so a handler needs neither of those.
    const parts = [delivery, partition, topic, consumer, async () => undefined, undefined];
    const context = new KafkaContext(parts as unknown as ConstructorParameters<typeof KafkaContext>[0]);
    return this.handleEvent(topic, { pattern: topic, data: delivery }, context);
  }
}
