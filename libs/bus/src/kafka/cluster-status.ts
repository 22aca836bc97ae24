import type { Admin } from 'kafkajs';
import type { Topics } from './topics';

export interface Subscription {
  readonly group: string;
  readonly topics: readonly string[];
}

/** Groups and topics have their full names here. */
interface GroupStatus {
  readonly group: string;
  readonly members: number;
  /** Messages past the committed offsets. */
  readonly lags: readonly { readonly topic: string; readonly lag: number }[];
}

export interface ClusterStatus {
  readonly brokers: number;
  readonly missingTopics: readonly string[];
  readonly groups: readonly GroupStatus[];
}

async function describeGroup(admin: Admin, group: string, topics: string[], exists: boolean): Promise<GroupStatus> {
  const members = exists ? (await admin.describeGroups([group])).groups[0]?.members.length : 0;
  const commits = exists && topics.length > 0 ? await admin.fetchOffsets({ groupId: group, topics }) : [];
  const lags = [];
  for (const topic of topics) {
    const committed = commits.find((commit) => commit.topic === topic)?.partitions;
    let lag = 0;
    for (const { partition, low, high } of await admin.fetchTopicOffsets(topic)) {
      const offset = Number(committed?.find((commit) => commit.partition === partition)?.offset ?? -1);
      lag += Math.max(0, Number(high) - Math.max(offset, Number(low)));
    }
    lags.push({ topic, lag });
  }
  return { group, members: members ?? 0, lags };
}

export function describeCluster(topics: Topics, subscriptions: readonly Subscription[]): Promise<ClusterStatus> {
  return topics.withAdmin(async (admin) => {
    const { brokers } = await admin.describeCluster();
    const missingTopics = await topics.missing(admin);
    const known = new Set((await admin.listGroups()).groups.map(({ groupId }) => groupId));
    const groups = [];
    for (const subscription of subscriptions) {
      const group = topics.fullName(subscription.group);
      const existing = subscription.topics
        .map((name) => topics.fullName(name))
        .filter((name) => !missingTopics.includes(name));
      groups.push(await describeGroup(admin, group, existing, known.has(group)));
    }
    return { brokers: brokers.length, missingTopics, groups };
  });
}
