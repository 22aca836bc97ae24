import type { Consumer, EachBatchPayload, Kafka, TopicOffsets } from 'kafkajs';
import { faultPoint, messageOf } from '#engine';
import type { Dispatcher, Job } from '../dispatcher';
import { repeat, settlesWithin } from '../waiting';
import { QUICK_RETRY } from './client';
import { PartitionProgress } from './partition-progress';
import { toRecord, type KafkaRecord } from './records';
import type { Topics } from './topics';

const COMMIT_EVERY_MS = 500;
const HEARTBEAT_MS = 2000;
/** kafkajs sends no heartbeat, and cannot stop, while a fetch waits. */
const FETCH_WAIT_MS = 1000;
const LEAVE_LIMIT_MS = 5000;
const MAX_FAILED_FETCHES = 3;

export interface MembershipOptions {
  readonly kafka: Kafka;
  readonly topics: Topics;
  readonly group: string;
  readonly subscriptions: readonly string[];
  readonly sessionTimeoutMs: number;
  readonly dispatcher: Dispatcher;
  jobFor(record: KafkaRecord, consumer: Consumer): Pick<Job, 'handle' | 'setAside'>;
  /** Asked again and again. A cause ends the membership. */
  mustLeave(): string | undefined;
  onJoin(partitions: number): void;
  onFetch(): void;
  /** Told once for each cause, until a commit succeeds. */
  onCommitFailure(cause: string): void;
}

/**
 * One kafkajs consumer, from joining its group until it fails or leaves. Handlers run outside its fetch loop, which
 * goes on sending heartbeats, so a slow handler causes no rebalance.
 */
export class Membership {
  private readonly consumer: Consumer;
  private readonly progress = new Map<string, { topic: string; partition: number; offsets: PartitionProgress }>();
  private sendCommit?: EachBatchPayload['commitOffsetsIfNecessary'];
  private committing: Promise<void> = Promise.resolve();
  private commitFailure?: string;
  private heardAt = Date.now();
  private left = false;
  private stopTicking?: () => Promise<void>;

  constructor(private readonly options: MembershipOptions) {
    this.consumer = options.kafka.consumer({
      groupId: options.topics.fullName(options.group),
      sessionTimeout: options.sessionTimeoutMs,
      rebalanceTimeout: options.sessionTimeoutMs,
      heartbeatInterval: HEARTBEAT_MS,
      maxWaitTimeInMs: FETCH_WAIT_MS,
      allowAutoTopicCreation: false,
      // kafkajs restarts after some crashes and stays silent after others. The server restarts it after all.
      retry: { ...QUICK_RETRY, restartOnFailure: async () => false },
    });
  }

  /** Consumes until something fails, and resolves with the cause. */
  run(): Promise<string> {
    const { consumer, options } = this;
    return new Promise((fail) => {
      consumer.on(consumer.events.CRASH, ({ payload }) => fail(messageOf(payload.error)));
      consumer.on(consumer.events.HEARTBEAT, () => (this.heardAt = Date.now()));
      this.watchFetches(fail);
      consumer.on(consumer.events.REBALANCING, () => void this.commit());
      consumer.on(consumer.events.GROUP_JOIN, ({ payload }) => {
        // Each partition now starts again from its last commit, here or at another member.
        this.progress.clear();
        this.heardAt = Date.now();
        options.onJoin(Object.values(payload.memberAssignment).flat().length);
      });
      const tick = async (): Promise<void> => {
        const cause = options.mustLeave();
        if (cause) fail(cause);
        // A rebalance may wait one whole session for a member that has died.
        const silentMs = Date.now() - this.heardAt;
        if (silentMs > 2 * options.sessionTimeoutMs + LEAVE_LIMIT_MS) {
          fail(`no word from the group coordinator for ${Math.round(silentMs / 1000)} s`);
        }
        await settlesWithin(HEARTBEAT_MS, this.commit());
      };
      this.stopTicking = repeat(COMMIT_EVERY_MS, tick, () => undefined);
      this.join().catch((error: unknown) => fail(messageOf(error)));
    });
  }

  /** Commits what has finished, and leaves the group, so that the others need not wait for a timeout. */
  async leave(): Promise<void> {
    this.left = true;
    await this.stopTicking?.();
    await settlesWithin(LEAVE_LIMIT_MS, this.commit());
    this.progress.clear();
    await settlesWithin(LEAVE_LIMIT_MS, this.consumer.disconnect());
  }

  /**
   * Where a partition's leader will not serve it, kafkajs joins the group again, without a pause and without end, and
   * reports each failed fetch like any other. A join in the middle of a fetch gives that away.
   */
  private watchFetches(fail: (cause: string) => void): void {
    const { consumer } = this;
    const undisturbed = new Set<unknown>();
    let failedInARow = 0;
    const nodeOf = ({ payload }: { payload: unknown }): unknown => (payload as { nodeId: unknown }).nodeId;
    consumer.on(consumer.events.FETCH_START, (event) => undisturbed.add(nodeOf(event)));
    consumer.on(consumer.events.GROUP_JOIN, () => undisturbed.clear());
    consumer.on(consumer.events.FETCH, (event) => {
      failedInARow = undisturbed.has(nodeOf(event)) ? 0 : failedInARow + 1;
      if (failedInARow === 0) this.options.onFetch();
      else if (failedInARow >= MAX_FAILED_FETCHES) fail('a partition has no leader that serves it');
    });
  }

  private async join(): Promise<void> {
    const { topics, subscriptions } = this.options;
    try {
      await this.consumer.connect();
      await this.consumer.subscribe({
        topics: subscriptions.map((name) => topics.fullName(name)),
        fromBeginning: true,
      });
      if (this.left) return;
      await this.consumer.run({
        autoCommit: false,
        eachBatchAutoResolve: false,
        eachBatch: (batch) => this.take(batch),
      });
    } finally {
      // kafkajs ignores a stop that comes while it joins.
      if (this.left) await this.consumer.disconnect();
    }
  }

  private async take(payload: EachBatchPayload): Promise<void> {
    const { topic, partition, messages } = payload.batch;
    const { dispatcher, topics } = this.options;
    // Unlike `consumer.commitOffsets`, this does not retry, and so cannot carry a commit into the next generation.
    this.sendCommit = payload.commitOffsetsIfNecessary;
    const name = `${topic}/${partition}`;
    let entry = this.progress.get(name);
    if (!entry?.offsets.expects(messages[0]?.offset ?? '0')) {
      entry = { topic, partition, offsets: new PartitionProgress() };
      this.progress.set(name, entry);
    }
    const { offsets } = entry;
    const isRevoked = (): boolean => this.progress.get(name)?.offsets !== offsets;
    const isOver = (): boolean => dispatcher.stopping.aborted || this.left || isRevoked();

    for (const message of messages) {
      const record = toRecord(topics.shortName(topic), partition, message);
      const isSkipped = dispatcher.skips(record);
      // Holding the batch stops the fetching. A heartbeat that meets a rebalance throws, and kafkajs joins again.
      while (!isSkipped && dispatcher.window.isFull && !isOver()) {
        await settlesWithin(HEARTBEAT_MS / 4, dispatcher.window.nextVacancy());
        await payload.heartbeat();
      }
      if (dispatcher.stopping.aborted) payload.pause();
      if (isOver()) return;
      offsets.start(message.offset);
      const finished = (): void => offsets.finish(message.offset);
      if (isSkipped) finished();
      else
        dispatcher.dispatch({
          ...this.options.jobFor(record, this.consumer),
          message: record,
          partition,
          isRevoked,
          finished,
        });
      payload.resolveOffset(message.offset);
    }
    offsets.passOver(payload.batch.lastOffset());
  }

  /** One at a time, so that commits cannot overtake each other. A failed one is made up for by the next. */
  private commit(): Promise<void> {
    const report = (error: unknown): void => {
      const cause = messageOf(error);
      if (cause !== this.commitFailure) this.options.onCommitFailure(cause);
      this.commitFailure = cause;
    };
    return (this.committing = this.committing.then(() => this.commitNow()).catch(report));
  }

  private async commitNow(): Promise<void> {
    const moved = [...this.progress.values()].flatMap((entry) => {
      const offset = entry.offsets.uncommitted();
      return offset === undefined ? [] : [{ ...entry, offset }];
    });
    if (moved.length === 0) return;
    const topics = [...new Set(moved.map(({ topic }) => topic))].map((topic): TopicOffsets => ({
      topic,
      partitions: moved
        .filter((entry) => entry.topic === topic)
        .map(({ partition, offset }) => ({ partition, offset })),
    }));
    await faultPoint('offset-commit.before');
    await this.sendCommit?.({ topics });
    this.commitFailure = undefined;
    for (const { offsets, offset } of moved) offsets.markCommitted(offset);
  }
}
