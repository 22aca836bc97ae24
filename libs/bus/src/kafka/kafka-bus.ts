import type { Bus, BusLogger, BusMessage, Listener, ListenerOptions } from '../bus';
import type { KafkaSettings } from '../settings';
import { createClient } from './client';
import {
  describeCluster,
  describeTopics,
  type ClusterStatus,
  type Subscription,
  type TopicStatus,
} from './cluster-status';
import { DeadLetters } from './dead-letters';
import { KafkaServer, type KafkaParts } from './kafka-server';
import type { TopicSpec } from './provisioning';
import { Publisher } from './publisher';
import type { KafkaRecord } from './records';
import { TailReader } from './tail-reader';
import { Topics } from './topics';

export class KafkaBus implements Bus {
  private readonly servers: KafkaServer[] = [];

  private constructor(
    private readonly parts: KafkaParts,
    private readonly publisher: Publisher,
    private readonly tails: TailReader,
  ) {}

  /** Connects on first use. The topics named here are created together, as soon as any is needed. */
  static async open(settings: KafkaSettings, specs: readonly TopicSpec[], logger: BusLogger): Promise<KafkaBus> {
    const kafka = await createClient(settings);
    const topics = new Topics(kafka, settings, logger);
    topics.declare(specs);
    const publisher = new Publisher(kafka, topics, settings.maxBatchBytes);
    const deadLetters = new DeadLetters({ kafka, topics }, publisher, logger);
    return new KafkaBus({ kafka, topics, deadLetters, settings, logger }, publisher, new TailReader(kafka, topics));
  }

  get deadLetters(): DeadLetters {
    return this.parts.deadLetters;
  }

  createTopics(): Promise<void> {
    return this.parts.topics.ensure();
  }

  publish(messages: readonly BusMessage[]): Promise<void> {
    return this.publisher.publish(messages);
  }

  listener(options: ListenerOptions): Listener {
    const server = new KafkaServer(options, this.parts);
    this.servers.push(server);
    return server;
  }

  readTail(topic: string, count: number): Promise<KafkaRecord[]> {
    return this.tails.read(topic, count);
  }

  /** Looks at the cluster, and changes nothing. */
  describe(subscriptions: readonly Subscription[]): Promise<ClusterStatus> {
    return describeCluster(this.parts.topics, subscriptions);
  }

  describeTopics(): Promise<TopicStatus> {
    return describeTopics(this.parts.topics);
  }

  async close(): Promise<void> {
    await Promise.all(this.servers.map((server) => server.close()));
    await Promise.all([this.publisher.close(), this.tails.close()]);
  }
}
