import { setTimeout as sleep } from 'node:timers/promises';
import type { Admin, Kafka } from 'kafkajs';
import type { BusLogger } from '../bus';
import type { KafkaSettings } from '../settings';
import { errorTypes } from './client';
import { planTopic, type TopicPlan, type TopicSpec } from './provisioning';
import { createTopics } from './topic-creation';

const LEADER_WAIT_MS = 60_000;

/** The installation's topics and groups: their full names, and the making of topics that are missing. */
export class Topics {
  private readonly specs = new Map<string, TopicSpec>();
  private readonly present = new Set<string>();
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly kafka: Kafka,
    private readonly settings: KafkaSettings,
    private readonly logger: BusLogger,
  ) {}

  fullName(name: string): string {
    return `${this.settings.topicPrefix}.${name}`;
  }

  shortName(fullName: string): string {
    return fullName.slice(this.settings.topicPrefix.length + 1);
  }

  declare(specs: readonly TopicSpec[]): void {
    for (const spec of specs) this.specs.set(spec.name, spec);
  }

  /** Makes sure of every declared topic, and of these. It costs nothing while they are known to exist. */
  async ensure(names: Iterable<string> = []): Promise<void> {
    for (const name of names) if (!this.specs.has(name)) this.specs.set(name, { name });
    const isComplete = (): boolean => this.present.size === this.specs.size;
    if (isComplete()) return;
    const turn = this.queue.then(() =>
      isComplete() ? undefined : this.withAdmin((admin) => this.createMissing(admin)),
    );
    this.queue = turn.catch(() => undefined);
    await turn;
  }

  /** After a failure, a topic may have been deleted. */
  forgetWhichExist(): void {
    this.present.clear();
  }

  /** The declared topics that do not exist, or that this account may not see. */
  async missing(admin: Admin): Promise<TopicPlan[]> {
    const existing = new Set(await admin.listTopics());
    return this.plans().filter(({ topic }) => !existing.has(topic));
  }

  plans(): TopicPlan[] {
    return [...this.specs.values()].map((spec) => planTopic(spec, this.settings));
  }

  async withAdmin<T>(job: (admin: Admin) => Promise<T>): Promise<T> {
    const admin = this.kafka.admin();
    try {
      await admin.connect();
      return await job(admin);
    } finally {
      await admin.disconnect();
    }
  }

  /** Asks only for what is missing, so an account that may not create topics works where an operator made them. */
  private async createMissing(admin: Admin): Promise<void> {
    const names = [...this.specs.keys()];
    const missing = await this.missing(admin);
    if (missing.length > 0) {
      for (const warning of await createTopics(admin, missing)) this.logger.warn({}, warning);
      await this.waitForLeaders(admin, missing);
    }
    for (const name of names) this.present.add(name);
  }

  /** Metadata names a leader well before the broker has opened the partition, so only an answer from it will do. */
  private async waitForLeaders(admin: Admin, topics: readonly TopicPlan[]): Promise<void> {
    const deadline = Date.now() + LEADER_WAIT_MS;
    for (const { topic } of topics) {
      const answers = (): Promise<boolean> =>
        admin.fetchTopicOffsets(topic).then(
          () => true,
          (error: unknown) => (errorTypes(error).length > 0 ? false : Promise.reject(error)),
        );
      while (!(await answers())) {
        if (Date.now() > deadline) throw new Error(`The new topic ${topic} has no leader`);
        await sleep(300);
      }
    }
  }
}
