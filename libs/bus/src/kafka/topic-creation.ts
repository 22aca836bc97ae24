import type { Admin } from 'kafkajs';
import type { TopicPlan } from './provisioning';

/** Managed services cap or forbid these, and a topic works without them. */
const DISPENSABLE: Readonly<Record<string, string>> = {
  'max.message.bytes': "a message may be only as large as the cluster's own limit",
  'segment.ms': 'messages may outstay kafka.retentionHours by as long as a segment stays open',
};

interface Refusal {
  readonly topic: string;
  readonly type: string;
  /** The broker's own words. */
  readonly reason?: string;
}

/** The broker answered, and said no. */
export class TopicsRefusedError extends Error {
  constructor(refusals: readonly [Refusal, ...Refusal[]]) {
    const [{ topic, type, reason }] = refusals;
    const others = refusals.length > 1 ? ` and ${refusals.length - 1} more topics` : '';
    super(`Kafka would not create ${topic}${others}: ${type}${reason ? ` (${reason})` : ''}`);
  }
}

/** Creates the topics, or with `validateOnly` asks whether it could. Returns a warning for each setting that had to go. */
export async function createTopics(admin: Admin, plans: readonly TopicPlan[], validateOnly = false): Promise<string[]> {
  const { brokers } = await admin.describeCluster();
  const topics = plans.map(({ topic, partitions, replicationFactor, config }) => ({
    topic,
    numPartitions: partitions,
    replicationFactor: replicationFactor ?? Math.min(3, brokers.length),
    configEntries: Object.entries(config).map(([name, value]) => ({ name, value })),
  }));
  try {
    // On KRaft, kafkajs's own wait for leaders fails while the broker has yet to hear of the topic.
    await admin.createTopics({ topics, validateOnly, waitForLeaders: false, timeout: 25_000 });
    return [];
  } catch (error) {
    const [first, ...others] = refusalsIn(error);
    if (!first) throw error;
    const refused = plans.filter(({ topic }) => [first, ...others].some((refusal) => refusal.topic === topic));
    const setting = Object.keys(DISPENSABLE).find(
      (name) => first.reason?.includes(name) && refused.some(({ config }) => name in config),
    );
    if (!setting) throw new TopicsRefusedError([first, ...others]);
    const without = refused.map((plan) => ({
      ...plan,
      config: Object.fromEntries(Object.entries(plan.config).filter(([name]) => name !== setting)),
    }));
    const warning = `Kafka refuses ${setting} (${first.reason}), so ${DISPENSABLE[setting]}`;
    return [warning, ...(await createTopics(admin, without, validateOnly))];
  }
}

function refusalsIn(error: unknown): Refusal[] {
  return ((error as { errors?: Refusal[] }).errors ?? []).filter(
    ({ topic, type }) => topic && type !== 'TOPIC_ALREADY_EXISTS',
  );
}
