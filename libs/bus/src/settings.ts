import { z } from 'zod';

const positive = z.number().int().positive();

export const kafkaSettingsSchema = z.strictObject({
  brokers: z
    .array(z.string().regex(/^[^\s/,]+:\d{1,5}$/, 'must be host:port'))
    .default([])
    .describe('`host:port` of one or more brokers. None means the in-process bus.'),
  topicPrefix: z
    .string()
    .regex(/^[\w.-]{1,100}$/, 'may hold only letters, digits, dots, dashes and underscores')
    .default('consilium')
    .describe('Starts the name of every topic and consumer group, so that installations can share a cluster.'),

  partitions: positive.default(12).describe('Of a new topic. One that exists is left as it is.'),
  replicationFactor: positive
    .optional()
    .describe('Of a new topic. Default: 3, or the number of brokers that are up, so set it on a cluster.'),
  retentionHours: positive.default(168).describe('Of a new topic.'),
  maxCaseBytes: positive.default(16 * 1024 * 1024).describe('The message limit of a new input or dead-letter topic.'),
  omitTopicSettings: z
    .array(z.string().min(1))
    .default([])
    .describe('Settings that the cluster does not let a topic have, such as `message.timestamp.type`.'),

  maxBatchBytes: positive
    .min(4096)
    .default(900_000)
    .describe('Bytes in one produce request. An event that is larger by itself goes by reference.'),
  window: positive.default(64).describe('Messages that one stage of one process handles at a time.'),
  sessionTimeoutSeconds: z.number().min(6).default(30).describe('How long a dead replica keeps its partitions.'),
  stallSeconds: z
    .number()
    .positive()
    .default(900)
    .describe('How long a full window may finish nothing before the service reports that it is not healthy.'),
  drainSeconds: z
    .number()
    .nonnegative()
    .default(25)
    .describe('How long a stopping service waits for the messages in hand. Raise it above your slowest model call.'),

  tls: z
    .boolean()
    .default(false)
    .describe("Implied by `caFile` and `certFile`. The broker's certificate is always checked."),
  caFile: z.string().optional().describe('A PEM file of the authority to trust.'),
  certFile: z.string().optional().describe('A PEM file, for mutual TLS.'),
  keyFile: z.string().optional().describe('The PEM file of its key.'),
  saslMechanism: z
    .enum(['plain', 'scram-sha-256', 'scram-sha-512'])
    .optional()
    .describe('`plain`, `scram-sha-256` or `scram-sha-512`.'),
  username: z.string().optional().describe('For SASL.'),
  password: z.string().optional().describe('For SASL.'),
});

export type KafkaSettings = z.infer<typeof kafkaSettingsSchema>;
