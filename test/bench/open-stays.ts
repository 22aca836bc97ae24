import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { quantile } from '#evaluation/pure';
import type { Platform } from '#platform';
import { startStages } from '#stages';
import { WITHOUT_ENCODER, workspace } from '#test/cli';
import { openTestPlatform } from '#test/platform';
import { freshDatabase } from '#test/stack';
import { Service } from '#test/stack-service';
import type { Figure, Row } from './figures';
import { countCpu, messageOf, sendAt, valuesAt, valuesFrom } from './monitor';

const MODEL = 'model-stay';
/** The stays have a full window behind them. Their monitors go on from this minute. */
const RESUMED_AT = 56 * 60;
/** A stream takes this many of a monitor's messages. */
const STREAM_MESSAGES = 240;
/** In each minute. That is over ten times what 10,000 patients would have, and each calls the panel. */
const CRITICAL_VALUES = 100;
const GIVE_UP_MS = 20_000;
/** The first reads every stay from the log. The others are enough to meet several full collections of the heap. */
const PERIODS = { 'first minute after a start': [0], 'next three minutes': [1, 2, 3] };
const MINUTES = Object.values(PERIODS).flat().length;
/** As the sizing guide advises. */
const NODE_OPTIONS = '--max-semi-space-size=128';

/** How many messages its stream has taken. The stays are spread over the quarter hour, and their share begin a new stream. */
const positionOf = (stay: number): number => (stay % STREAM_MESSAGES === 7 ? STREAM_MESSAGES - 1 : 1 + (stay % 15));

/** Plays one stay, and copies its last stream as it stood at each position. The copies' chains do not verify. */
async function admit(platform: Platform, count: number): Promise<void> {
  const stages = await startStages(platform);
  const { dataSource, reader } = await platform.log();
  const runner = dataSource.createQueryRunner();
  const admittedAt = Date.now() - (RESUMED_AT + STREAM_MESSAGES) * 60_000;
  const send = (minute: number, values: object[]) =>
    sendAt(platform, admittedAt + minute * 60_000, messageOf(MODEL, values, minute === 0));
  const perMessage = RESUMED_AT / STREAM_MESSAGES;
  for (let minute = 0; minute < RESUMED_AT; minute += perMessage) await send(minute, valuesFrom(minute, perMessage));
  await runner.query('CREATE TEMP TABLE stood AS SELECT 0 AS messages, * FROM streams LIMIT 0');
  let id = '';
  for (let messages = 1; messages < STREAM_MESSAGES; messages++) {
    id = await send(RESUMED_AT + messages - 1, valuesAt(RESUMED_AT + messages - 1));
    await runner.query('INSERT INTO stood SELECT $1, * FROM streams WHERE id = $2', [messages, id]);
  }
  await stages.stop();

  await runner.query(
    'CREATE TEMP TABLE said AS SELECT * FROM json_to_recordset($1::text::json) AS link(sequence integer, salt uuid, payload text)',
    [JSON.stringify(await reader.read(id))],
  );
  const positions = Array.from({ length: count }, (_, stay) => positionOf(stay));
  // The default method would take most of the benchmark's time.
  await runner.query('SET default_toast_compression = lz4');
  await runner.query(
    `WITH copy AS MATERIALIZED (
       SELECT stood.*, gen_random_uuid() AS new, 'bed-' || stay - 1 AS name
       FROM unnest($1::integer[]) WITH ORDINALITY AS wanted(messages, stay) JOIN stood USING (messages)),
     e AS (INSERT INTO events SELECT new, e.sequence, type, time, key, digest, hash
       FROM events e JOIN copy ON id = stream_id AND e.sequence <= copy.sequence),
     p AS (INSERT INTO payloads (stream_id, sequence, salt, body) SELECT new, said.sequence, salt, replace(payload, $2, name)
       FROM said JOIN copy ON said.sequence <= copy.sequence),
     s AS (INSERT INTO subjects (stream_id, identity, case_id, case_digest) SELECT new, name, name, name FROM copy)
     INSERT INTO streams (id, workflow, opened_at, updated_at, sequence, head, sealed, status, due, aliases, rank, card)
     SELECT new, workflow, opened_at, updated_at, sequence, head, true, status, due, ARRAY['visit:' || name], rank,
       replace(card::text, $2, name)::jsonb FROM copy`,
    [positions, MODEL],
  );
  await runner.query('ANALYZE');
  await runner.release();
}

const agent = new Agent({ keepAlive: true, maxSockets: 256 });

function post(url: string, body: Buffer): Promise<void> {
  return new Promise((resolve, reject) => {
    request(`${url}/v1/observations`, { method: 'POST', agent }, (response) => {
      response.resume();
      if (response.statusCode === 202) resolve();
      else reject(new Error(`a message got ${response.statusCode}`));
    })
      .on('error', reject)
      .end(body);
  });
}

/** Gives the seconds from when each message was due until it was accepted, and until its critical value was on the board. */
async function play(platform: Platform, url: string, count: number, rounds: readonly number[]) {
  const { dataSource } = await platform.log();
  const startedAt = performance.now();
  const [accepted, shown]: number[][] = [[], []];
  const awaited = new Map<string, number>();
  const every = Math.max(MINUTES, Math.floor(count / CRITICAL_VALUES));
  const posts: Promise<unknown>[] = [];
  let isSending = true;

  const watch = async (): Promise<void> => {
    for (; isSending || awaited.size > 0; await sleep(50)) {
      for (const [alias, dueAt] of awaited) {
        const sql = `SELECT FROM streams WHERE aliases IS NOT NULL AND aliases @> ARRAY[$1] AND card->>'urgency' = 'now'`;
        const isShown = (await dataSource.query(sql, [alias])).length > 0;
        if (!isShown && performance.now() - dueAt < GIVE_UP_MS) continue;
        shown!.push(isShown ? (performance.now() - dueAt) / 1000 : Infinity);
        awaited.delete(alias);
      }
    }
  };
  const watching = watch();
  for (let message = 0; message < count * rounds.length; message++) {
    const [stay, round] = [message % count, rounds[Math.floor(message / count)]!];
    const dueAt = startedAt + (60_000 * message) / count;
    if (dueAt > performance.now()) await sleep(dueAt - performance.now());
    const minute = RESUMED_AT + positionOf(stay) + round;
    const critical = stay % every === round ? [{ variable: 'potassium', hour: minute / 60, value: 7.5 }] : [];
    if (critical.length > 0) awaited.set(`visit:bed-${stay}`, dueAt);
    const sent = post(url, messageOf(`bed-${stay}`, [...valuesAt(minute), ...critical]));
    posts.push(sent.then(() => accepted!.push((performance.now() - dueAt) / 1000)));
    sent.catch(() => undefined);
  }
  isSending = false;
  await Promise.all([...posts, watching]);
  return { accepted: accepted!, shown: shown! };
}

/** One `serve` on PostgreSQL with the shipped bundle and the rules panel. Each stay posts a message a minute. */
export const openStays: Row = async ({ quick, stays: count = quick ? 200 : 10_000 }) => {
  const database = await freshDatabase();
  const cli = await workspace({ ...WITHOUT_ENCODER, CONSILIUM_DATABASE_URL: database.url, NODE_OPTIONS });
  const platform = await openTestPlatform({}, cli.env);
  let service: Service | undefined;
  try {
    await admit(platform, count);
    const child = cli.spawn(['serve', '--port', '0']);
    service = await new Service('serve', child).ready();
    const figures: Figure[] = [];
    for (const [period, rounds] of Object.entries(PERIODS)) {
      const counted = await countCpu(child.pid!, database.url);
      const { accepted, shown } = await play(platform, service.url, count, rounds);
      const cpu = await counted();
      const share = (100 * shown.filter((seconds) => seconds <= 2).length) / shown.length;
      const of = (what: string, value: number, unit: string, target?: string): Figure => {
        return { what: `${period}: ${what}`, values: [value], unit, target };
      };
      figures.push(
        of(`of ${shown.length} critical values, shown in 2 s`, share, '%', '99'),
        of('the median of those', quantile(shown, 0.5), 's'),
        of(`99% of ${accepted.length} messages accepted in`, quantile(accepted, 0.99), 's'),
        of('CPU for a message, the service', cpu.product / accepted.length, 'ms'),
        of('CPU for a message, the database', cpu.database / accepted.length, 'ms'),
      );
    }
    const kilobytes = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))?.[1]);
    return [...figures, { what: "the service's resident memory", values: [kilobytes / 1024], unit: 'MB' }];
  } finally {
    agent.destroy();
    await service?.stop('SIGKILL');
    await platform.close();
    await database.drop();
  }
};
