import { z } from 'zod';

const positive = z.number().int().positive();

export const kafkaSettingsSchema = z.strictObject({
  /** `host:port` of one or more brokers. None means the in-process bus. */
  brokers: z.array(z.string().regex(/^[^\s/,]+:\d{1,5}$/, 'must be host:port')).default([]),
  /** Starts the name of every topic and consumer group, so that installations can share a cluster. */
  topicPrefix: z
    .string()
    .regex(/^[\w.-]{1,100}$/, 'may hold only letters, digits, dots, dashes and underscores')
    .default('consilium'),

  /** These five apply when a topic is created. A topic that exists is left as it is. */
  partitions: positive.default(12),
  /** Default: 3, or the number of brokers where there are fewer. */
  replicationFactor: positive.optional(),
  retentionHours: positive.default(168),
  maxCaseBytes: positive.default(16 * 1024 * 1024),
  /** Settings that the cluster does not let a topic have, such as `message.timestamp.type`. */
  omitTopicSettings: z.array(z.string().min(1)).default([]),

  /** Bytes in one produce request. An event that is larger by itself goes by reference. */
  maxBatchBytes: positive.min(4096).default(900_000),
  /** Messages that one stage of one process handles at a time. */
  window: positive.default(64),
  sessionTimeoutSeconds: z.number().min(6).default(30),
  /** How long a full window may finish nothing before the service reports that it is not healthy. */
  stallSeconds: z.number().positive().default(900),
  /** How long a stopping service waits for the messages in hand. */
  drainSeconds: z.number().nonnegative().default(25),

  /** Implied by `caFile` and `certFile`. */
  tls: z.boolean().default(false),
  caFile: z.string().optional(),
  certFile: z.string().optional(),
  keyFile: z.string().optional(),
  saslMechanism: z.enum(['plain', 'scram-sha-256', 'scram-sha-512']).optional(),
  username: z.string().optional(),
  password: z.string().optional(),
});

export type KafkaSettings = z.infer<typeof kafkaSettingsSchema>;
