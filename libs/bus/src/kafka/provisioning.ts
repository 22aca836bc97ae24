import type { KafkaSettings } from '../settings';

const HOUR_MS = 3_600_000;
/** A dead letter is the refused message and some headers more. */
const HEADER_ALLOWANCE_BYTES = 65_536;

export interface TopicSpec {
  readonly name: string;
  /** Holds messages as other systems wrote them: these may be large, and their clocks are not trusted. */
  readonly foreign?: boolean;
  /** Keeps the last message of each key for good, and drops the earlier ones within a bounded time. */
  readonly compacted?: boolean;
  /** Only other systems read it. */
  readonly outgoing?: boolean;
  /** In place of the setting. */
  readonly partitions?: number;
}

/** A topic as it is to be created. */
export interface TopicPlan {
  readonly topic: string;
  readonly partitions: number;
  /** Absent where it is left to the cluster. */
  readonly replicationFactor?: number;
  readonly config: Readonly<Record<string, string>>;
}

/** One of Kafka's access control entries, without its principal. */
export interface AccessRule {
  readonly resource: 'topic' | 'group';
  readonly name: string;
  readonly pattern: 'literal' | 'prefixed';
  readonly operations: readonly ('Read' | 'Write' | 'DescribeConfigs')[];
}

export function planTopic(spec: TopicSpec, settings: KafkaSettings): TopicPlan {
  const { topicPrefix, replicationFactor, retentionHours, maxCaseBytes, omitTopicSettings } = settings;
  const atMostADay = Math.min(retentionHours, 24) * HOUR_MS;
  const config = {
    ...(spec.compacted
      ? // Without a maximum lag, a quiet topic is never compacted, and an erased result stays.
        {
          'cleanup.policy': 'compact',
          'max.compaction.lag.ms': atMostADay,
          'delete.retention.ms': retentionHours * HOUR_MS,
        }
      : // Only closed segments expire, and by default one stays open for a week.
        { 'retention.ms': retentionHours * HOUR_MS, 'segment.ms': atMostADay }),
    ...(spec.foreign && {
      'max.message.bytes': maxCaseBytes + HEADER_ALLOWANCE_BYTES,
      'message.timestamp.type': 'LogAppendTime',
    }),
  };
  const wanted = Object.entries(config).filter(([name]) => !omitTopicSettings.includes(name));
  return {
    topic: `${topicPrefix}.${spec.name}`,
    partitions: spec.partitions ?? settings.partitions,
    replicationFactor,
    config: Object.fromEntries(wanted.map(([name, value]) => [name, String(value)])),
  };
}

/** All that the services and commands need, once the topics exist. Read and Write each imply Describe. */
export function accessRules(specs: readonly TopicSpec[], { topicPrefix }: KafkaSettings): AccessRule[] {
  return [
    ...specs.map(({ name, outgoing, compacted }): AccessRule => ({
      resource: 'topic',
      name: `${topicPrefix}.${name}`,
      pattern: 'literal',
      // `check` makes sure that a topic is compacted.
      operations: [
        ...(outgoing ? [] : (['Read'] as const)),
        'Write',
        ...(compacted ? (['DescribeConfigs'] as const) : []),
      ],
    })),
    { resource: 'group', name: `${topicPrefix}.`, pattern: 'prefixed', operations: ['Read'] },
  ];
}
