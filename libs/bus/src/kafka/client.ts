import { readFileSync } from 'node:fs';
import type { Kafka, KafkaConfig, SASLOptions } from 'kafkajs';
import { messageOf, UsageError } from '#engine';
import type { KafkaSettings } from '../settings';
import { hideAbortedMessages } from './aborted-transactions';
import { CODECS } from './codecs';

/** Few and quick, because our own loops try again after them, and repair what they can. */
export const QUICK_RETRY = { retries: 3, initialRetryTime: 150, maxRetryTime: 1000 };

let prepared: Promise<typeof import('kafkajs')> | undefined;

/** Loaded on first use, since an embedded run has no need of it. */
export function loadKafkajs(): Promise<typeof import('kafkajs')> {
  return (prepared ??= (async () => {
    const kafkajs = await import('kafkajs');
    for (const name of ['Snappy', 'LZ4', 'ZSTD'] as const) {
      kafkajs.CompressionCodecs[kafkajs.CompressionTypes[name]] = () => CODECS[name];
    }
    // kafkajs 2.2.4 arms a 1 ms timer again and again on an idle connection (tulios/kafkajs#1704).
    const { prototype } = (await import('kafkajs/src/network/requestQueue/index.js')).default;
    const schedule = prototype.scheduleCheckPendingRequests;
    prototype.scheduleCheckPendingRequests = function () {
      if (this.pending.length > 0) schedule.call(this);
    };
    const broker = (await import('kafkajs/src/broker/index.js')).default.prototype;
    const { fetch } = broker;
    broker.fetch = async function (request) {
      const fetched = await fetch.call(this, request);
      for (const { partitions } of fetched.responses) partitions.forEach(hideAbortedMessages);
      return fetched;
    };
    // It drops the broker's reason for refusing a topic. Version 3 of the request is the newest that it knows.
    const creation = (await import('kafkajs/src/protocol/requests/createTopics/v3/response.js')).default;
    const { parse } = creation;
    creation.parse = (response) =>
      parse(response).catch((error: { errors: { topic: string; reason?: string }[] }) => {
        const reasons = new Map(response.topicErrors.map(({ topic, errorMessage }) => [topic, errorMessage]));
        for (const refusal of error.errors) refusal.reason = reasons.get(refusal.topic) ?? undefined;
        throw error;
      });
    return kafkajs;
  })());
}

function tlsOptions(settings: KafkaSettings): KafkaConfig['ssl'] {
  const read = (key: 'caFile' | 'certFile' | 'keyFile'): Buffer | undefined => {
    const file = settings[key];
    try {
      return file === undefined ? undefined : readFileSync(file);
    } catch (error) {
      throw new UsageError(`kafka.${key} cannot be read: ${messageOf(error)}`);
    }
  };
  if (!settings.certFile !== !settings.keyFile) throw new UsageError('Set kafka.certFile and kafka.keyFile together.');
  if (!settings.tls && !settings.caFile && !settings.certFile) return false;
  return { ca: read('caFile'), cert: read('certFile'), key: read('keyFile') };
}

function saslOptions({ saslMechanism: mechanism, username, password }: KafkaSettings): SASLOptions | undefined {
  if (mechanism && username && password) return { mechanism, username, password } as SASLOptions;
  if (mechanism || username || password) {
    throw new UsageError('Set kafka.saslMechanism, kafka.username and kafka.password together.');
  }
  return undefined;
}

/** Connects to nothing yet. */
export async function createClient(settings: KafkaSettings): Promise<Kafka> {
  const { Kafka, logLevel } = await loadKafkajs();
  return new Kafka({
    clientId: settings.topicPrefix,
    brokers: settings.brokers,
    ssl: tlsOptions(settings),
    sasl: saslOptions(settings),
    connectionTimeout: 10_000,
    retry: QUICK_RETRY,
    // It logs each retry as an error. Whatever lasts reaches us as an exception, and is logged once.
    logLevel: logLevel.NOTHING,
  });
}

/** The protocol's names for an error and its causes, such as `MESSAGE_TOO_LARGE`. */
export function errorTypes(error: unknown): string[] {
  if (typeof error !== 'object' || error === null) return [];
  const { type, cause, errors = [] } = error as { type?: string; cause?: unknown; errors?: unknown[] };
  return [...(type ? [type] : []), ...[cause, ...errors].flatMap(errorTypes)];
}
