import type { Admin } from 'kafkajs';
import { errorTypes, loadKafkajs } from './client';
import type { TopicPlan } from './provisioning';
import { createTopics, TopicsRefusedError } from './topic-creation';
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
  readonly groups: readonly GroupStatus[];
}

export interface TopicStatus {
  readonly missing: readonly string[];
  /** Why a service could not make the missing ones. */
  readonly refusal?: string;
  /** Those that must be compacted, and are not. */
  readonly uncompacted: readonly string[];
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
    const missingTopics = (await topics.missing(admin)).map(({ topic }) => topic);
    const known = new Set((await admin.listGroups()).groups.map(({ groupId }) => groupId));
    const groups = [];
    for (const subscription of subscriptions) {
      const group = topics.fullName(subscription.group);
      const existing = subscription.topics
        .map((name) => topics.fullName(name))
        .filter((name) => !missingTopics.includes(name));
      groups.push(await describeGroup(admin, group, existing, known.has(group)));
    }
    return { brokers: brokers.length, groups };
  });
}

export function describeTopics(topics: Topics): Promise<TopicStatus> {
  return topics.withAdmin(async (admin) => {
    const plans = await topics.missing(admin);
    const missing = plans.map(({ topic }) => topic);
    const existing = topics.plans().filter(({ topic }) => !missing.includes(topic));
    return { missing, refusal: await refusalOf(admin, plans), uncompacted: await uncompacted(admin, existing) };
  });
}

async function refusalOf(admin: Admin, plans: readonly TopicPlan[]): Promise<string | undefined> {
  try {
    if (plans.length > 0) await createTopics(admin, plans, true);
    return undefined;
  } catch (error) {
    if (error instanceof TopicsRefusedError) return error.message;
    throw error;
  }
}

async function uncompacted(admin: Admin, plans: readonly TopicPlan[]): Promise<string[]> {
  const { ConfigResourceTypes } = await loadKafkajs();
  const resources = plans
    .filter(({ config }) => config['cleanup.policy'] === 'compact')
    .map(({ topic }) => ({ type: ConfigResourceTypes.TOPIC, name: topic, configNames: ['cleanup.policy'] }));
  if (resources.length === 0) return [];
  const described = await admin.describeConfigs({ resources, includeSynonyms: false }).catch((error: unknown) => {
    // The services work without the right to read a topic's settings.
    if (errorTypes(error).includes('TOPIC_AUTHORIZATION_FAILED')) return { resources: [] };
    throw error;
  });
  return described.resources
    .filter(({ configEntries }) => configEntries[0]?.configValue !== 'compact')
    .map(({ resourceName }) => resourceName);
}
