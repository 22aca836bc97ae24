import { LRUCache } from 'lru-cache';
import type { DeliberatingHost } from '#platform';
import { kafka, usesKafka } from '#platform/bus/kafka';
import { OBSERVATIONS_TOPIC } from '../topic';
import { MLLP_SETTINGS } from './settings';
import type { MessageHeader } from './message-header';

const ATTEMPTS = 5;

/**
 * A message that always meets a fault of ours must not hold up its feed for ever, and a sender drops what is refused for
 * good. So it is refused only once it is a dead letter. Without Kafka there are none, and it stays with its sender.
 */
export class SetAside {
  /** By sender and control id. */
  private readonly attempts = new LRUCache<string, number>({ max: 1000 });

  constructor(private readonly host: DeliberatingHost) {}

  /** Whether the message is now a dead letter of the live feed. `isLastChance`: its sender will not send it again. */
  async afterFault(error: unknown, header: MessageHeader, bytes: Buffer, isLastChance: boolean): Promise<boolean> {
    const key = [3, 4, 10].map((field) => header.field(field)).join('|');
    const attempts = (this.attempts.get(key) ?? 0) + 1;
    this.attempts.set(key, attempts);
    if (!usesKafka(this.host) || (attempts < ATTEMPTS && !isLastChance)) return false;
    const [bus, now] = [await this.host.use(kafka), new Date()];
    const letter = { topic: OBSERVATIONS_TOPIC, key: null, value: header.toUtf8(bytes), headers: {} };
    // It has no place on that topic, and its id is made from its place.
    const place = { partition: -1, offset: String(process.hrtime.bigint()), storedAt: now, sentAt: now };
    await bus.deadLetters.add({ ...letter, ...place }, MLLP_SETTINGS.name, error);
    this.attempts.delete(key);
    return true;
  }
}
