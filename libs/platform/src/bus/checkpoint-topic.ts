import { setTimeout as sleep } from 'node:timers/promises';
import type { KafkaBus } from '#bus';
import { ConsiliumError, messageOf } from '#engine';
import { parseAnchorCopy, type AnchorCopy } from '#event-log';
import type { Host } from '../host';
import { CHECKPOINTS_TOPIC } from './checkpoint-topic-name';
import { kafka, usesKafka } from './kafka';

/** Checkpoints take turns among this many keys, so that a slow replica's older one cannot displace the newest. */
const SLOTS = 4;
/** An erasure, a verification and a stopping service each wait for the topic, so a frozen broker must not hold them. */
const LIMIT_SECONDS = 15;

/** The newest checkpoint's home outside the database, for replicas that keep no disk: a compacted topic. */
export class CheckpointTopic {
  private constructor(
    private readonly host: Pick<Host, 'use'>,
    readonly name: string,
  ) {}

  /** Undefined where the installation has no Kafka, or its log is embedded. */
  static of(host: Pick<Host, 'settings' | 'use'>): CheckpointTopic | undefined {
    if (!usesKafka(host) || !host.settings.databaseUrl) return undefined;
    return new CheckpointTopic(host, `${host.settings.kafka.topicPrefix}.${CHECKPOINTS_TOPIC}`);
  }

  /** The last few. Nothing here says who wrote them, so the keyring checks their signatures. */
  async read(): Promise<AnchorCopy[]> {
    const records = await this.withBus('read', (bus) => bus.readTail(CHECKPOINTS_TOPIC, 2 * SLOTS));
    const slots = new Map(records.map(({ key, value }) => [String(key), value]));
    return [...slots.values()].flatMap((value) => parseAnchorCopy(String(value)) ?? []);
  }

  keep(copy: AnchorCopy): Promise<void> {
    return this.write([[copy.number % SLOTS, JSON.stringify(copy)]]);
  }

  forget(): Promise<void> {
    return this.write(Array.from({ length: SLOTS }, (_, slot) => [slot, null]));
  }

  private write(slots: readonly [slot: number, value: string | null][]): Promise<void> {
    const messages = slots.map(([slot, value]) => ({
      topic: CHECKPOINTS_TOPIC,
      key: String(slot),
      value,
      headers: {},
    }));
    return this.withBus('written', (bus) => bus.publish(messages));
  }

  private async withBus<Value>(verb: string, job: (bus: KafkaBus) => Promise<Value>): Promise<Value> {
    const late = sleep(LIMIT_SECONDS * 1000, undefined, { ref: false }).then(() => {
      throw new Error(`no answer in ${LIMIT_SECONDS} s`);
    });
    try {
      return await Promise.race([this.host.use(kafka).then(job), late]);
    } catch (error) {
      // Without its cause, so that nobody takes it for an outage of the database.
      throw new ConsiliumError(
        `${this.name}, which keeps the newest checkpoint, cannot be ${verb}: ${messageOf(error)}`,
      );
    }
  }
}
