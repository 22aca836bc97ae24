// Kafka as others see it: through kcat, a client that shares no code with ours.
import { execFile } from 'node:child_process';
import { Kafka, logLevel, type Admin } from 'kafkajs';
import { kcat } from '../../infra/stack/programs';
import { servers } from './stack';

export function runWithInput(program: string, args: readonly string[], input: string | Buffer = ''): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, { maxBuffer: 1 << 30, timeout: 240_000 }, (error, stdout) =>
      error ? reject(error) : resolve(stdout),
    );
    child.stdin?.on('error', () => undefined).end(input);
  });
}

/** Sends one message a line. */
export async function produce(topic: string, lines: readonly string[], ...flags: string[]): Promise<void> {
  const args = ['-b', servers.kafkaBrokers, '-P', '-t', topic, '-X', 'message.max.bytes=20000000', ...flags];
  await runWithInput(await kcat(), args, lines.map((line) => `${line}\n`).join(''));
}

export interface Consumed {
  readonly key: string | null;
  readonly value: string | null;
  readonly headers: Record<string, string>;
}

/** Everything that the topic holds now. */
export async function consume(topic: string): Promise<Consumed[]> {
  const args = ['-b', servers.kafkaBrokers, '-C', '-t', topic, '-e', '-q', '-J', '-X', 'fetch.wait.max.ms=50'];
  const lines = (await runWithInput(await kcat(), args)).split('\n').filter(Boolean);
  return lines.map((line) => {
    const { key, payload, headers = [] } = JSON.parse(line);
    const pairs = headers.flatMap((name: string, index: number) => (index % 2 ? [] : [[name, headers[index + 1]]]));
    return { key, value: payload, headers: Object.fromEntries(pairs) };
  });
}

export async function withAdmin<T>(job: (admin: Admin) => Promise<T>): Promise<T> {
  const admin = new Kafka({
    brokers: servers.kafkaBrokers.split(','),
    logLevel: logLevel.NOTHING,
    connectionTimeout: 10_000,
  }).admin();
  await admin.connect();
  try {
    return await job(admin);
  } finally {
    await admin.disconnect();
  }
}

/** Deletes the topics that start with the prefix, but for those named, and returns how many. */
export function deleteTopics(prefix: string, except: readonly string[] = []): Promise<number> {
  return withAdmin(async (admin) => {
    const isDoomed = (topic: string) =>
      topic.startsWith(`${prefix}.`) && !except.includes(topic.slice(prefix.length + 1));
    const topics = (await admin.listTopics()).filter(isDoomed);
    if (topics.length > 0) await admin.deleteTopics({ topics, timeout: 25_000 });
    return topics.length;
  });
}
