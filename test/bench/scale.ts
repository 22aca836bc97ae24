import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { quantile } from '#evaluation/pure';
import type { Platform } from '#platform';
import { startStages } from '#stages';
import { openTestPlatform } from '#test/platform';
import { freshDatabase } from '#test/stack';
import { repeated, secondsOf, type Figure, type Row } from './figures';
import {
  ALL_EFFECTS,
  answerInstantly,
  copiesOf,
  deliberateAll,
  INSTANT_ENV,
  readRecording,
  recordingFile,
} from './recording';

const OPEN = 128;
const READS = 100;

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc') as () => void;

/** The median milliseconds of each read, on deliberations from all over the log. */
async function readTimes(platform: Platform): Promise<Record<string, number>> {
  const { deliberations } = platform;
  const { dataSource } = await platform.log();
  await dataSource.query('ANALYZE');
  const sample: { id: string; caseId: string }[] = await dataSource.query(
    `SELECT stream_id AS id, case_id AS "caseId" FROM subjects ORDER BY identity LIMIT ${READS}`,
  );
  const reads: Record<string, (stream: (typeof sample)[number]) => Promise<unknown>> = {
    list: () => deliberations.list({ status: 'completed' }),
    show: async ({ caseId }) => deliberations.result(await deliberations.resolve(caseId)),
    replay: ({ id }) => deliberations.events(id),
  };
  const medians: Record<string, number> = {};
  for (const [name, read] of Object.entries(reads)) {
    const seconds: number[] = [];
    for (const stream of [...sample, ...sample]) seconds.push(await secondsOf(() => read(stream)));
    medians[name] = 1000 * quantile(seconds.slice(READS), 0.5);
  }
  return medians;
}

/** Copies stored deliberations under new ids, which is far quicker than deliberating them. Their chains do not verify. */
async function growTo(platform: Platform, total: number): Promise<void> {
  const { dataSource } = await platform.log();
  const count = async (): Promise<number> => Number((await dataSource.query('SELECT count(*) AS n FROM streams'))[0].n);
  for (let stored = await count(); stored < total; stored = await count()) {
    await dataSource.query(`
      WITH copy AS MATERIALIZED (SELECT id AS old, gen_random_uuid() AS new FROM streams LIMIT ${Math.min(stored, total - stored)}),
      e AS (INSERT INTO events SELECT new, sequence, type, time, key, digest, hash FROM events JOIN copy ON old = stream_id),
      p AS (INSERT INTO payloads SELECT new, sequence, salt, body, packed FROM payloads JOIN copy ON old = stream_id),
      s AS (INSERT INTO subjects (stream_id, identity, case_id) SELECT new, md5(new::text), 'case-' || new FROM copy)
      INSERT INTO streams (id, workflow, opened_at, updated_at, sequence, head, sealed, status, due, headline, risk, departments)
      SELECT new, workflow, opened_at, updated_at, sequence, head, true, status, due, headline, risk, departments
      FROM streams JOIN copy ON old = id`);
  }
  await dataSource.query('CHECKPOINT');
}

/** One long run on PostgreSQL with instant effects, measured early and late. */
export const scale: Row = async ({ repeats, quick }) => {
  const [early, late, stored] = quick ? [400, 1600, 4000] : [4000, 40_000, 100_000];
  const window = early / 2 / repeats;
  const recording = readRecording(await recordingFile());
  const database = await freshDatabase();
  const platform = await openTestPlatform({}, { ...INSTANT_ENV, CONSILIUM_DATABASE_URL: database.url });
  answerInstantly(platform, recording, ALL_EFFECTS);
  const stages = await startStages(platform);
  const run = (count: number) => deliberateAll(platform, copiesOf(recording, count), OPEN).then(() => undefined);
  const measureAfter = async (count: number) => {
    await run(count - early / 2);
    const seconds = await repeated(repeats, () => secondsOf(() => run(window)));
    collectGarbage();
    return { seconds, memory: process.memoryUsage().rss };
  };

  try {
    const first = await measureAfter(early);
    const firstReads = await repeated(repeats, () => readTimes(platform));
    const second = await measureAfter(late - early);
    await growTo(platform, stored);
    const lastReads = await repeated(repeats, () => readTimes(platform));
    const ratio = (what: string, values: number[]): Figure => ({
      what: `${what}, against ${early}`,
      values,
      unit: 'x',
      target: 'within 1.2',
    });
    return [
      ratio(
        `time a case at ${late} stays`,
        second.seconds.map((seconds, index) => seconds / first.seconds[index]!),
      ),
      ratio(`resident memory at ${late} stays`, [second.memory / first.memory]),
      ...Object.keys(firstReads[0]!).flatMap((name) => [
        ratio(
          `${name} at ${stored} stored`,
          lastReads.map((times, index) => times[name]! / firstReads[index]![name]!),
        ),
        { what: `${name} at ${stored} stored`, values: lastReads.map((times) => times[name]!), unit: 'ms' },
      ]),
    ];
  } finally {
    await stages.stop();
    await platform.close();
    await database.drop();
  }
};
