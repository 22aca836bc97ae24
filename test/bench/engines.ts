import { execFile, execSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { cleanEnvironment, scratchFolder } from '#test/data-folder';
import { projectRoot } from '#test/project-root';
import { freshDatabase } from '#test/stack';
import { repeated, secondsOf, type Row } from './figures';
import { SERVICES, withPipeline } from './pipeline';
import { ALL_EFFECTS, copiesOf, INSTANT_ENV, readRecording, recordingFile } from './recording';

const PEERS = join(projectRoot, 'test/bench/peers');
const PROGRAMS = {
  consilium: join(__dirname, 'instant-worker.js'),
  dbos: join(PEERS, 'dbos.js'),
  langgraph: join(PEERS, 'langgraph.js'),
};
/** Each engine runs at whichever of these suits it best. */
const CONCURRENCIES = [32, 128];

async function rateOf(engine: keyof typeof PROGRAMS, count: number, concurrency: number): Promise<number> {
  const database = await freshDatabase();
  const env = {
    ...cleanEnvironment(),
    ...INSTANT_ENV,
    CONSILIUM_DATA_DIR: scratchFolder(),
    CONSILIUM_DATABASE_URL: database.url,
  };
  try {
    const args = [PROGRAMS[engine], await recordingFile(), String(count), String(concurrency)];
    const { stdout } = await promisify(execFile)(process.execPath, args, { env });
    return count / JSON.parse(stdout.trim().split('\n').at(-1)!).seconds;
  } finally {
    await database.drop();
  }
}

async function tuned(engine: keyof typeof PROGRAMS, count: number): Promise<() => Promise<number>> {
  const rates: number[] = [];
  for (const concurrency of CONCURRENCIES) rates.push(await rateOf(engine, count / 2, concurrency));
  return () => rateOf(engine, count, CONCURRENCIES[rates.indexOf(Math.max(...rates))]!);
}

function kafkaRates(count: number, repeats: number): Promise<number[]> {
  return withPipeline(ALL_EFFECTS, INSTANT_ENV, async (pipeline) => {
    const recording = readRecording(await recordingFile());
    await Promise.all(SERVICES.map((service) => pipeline.start(service)));
    let sent = 0;
    const run = async (): Promise<void> => {
      await pipeline.send(copiesOf(recording, count));
      await pipeline.completed((sent += count));
    };
    await run();
    return repeated(repeats, async () => count / (await secondsOf(run)));
  });
}

/** Durable deliberations a second, with instant effects, on one PostgreSQL. The engines take turns. */
export const engines: Row = async ({ repeats, quick }) => {
  if (!existsSync(join(PEERS, 'node_modules')))
    execSync('npm ci --ignore-scripts', { cwd: PEERS, stdio: ['ignore', 2, 2] });
  const count = quick ? 200 : 1000;
  const [ours, dbos, langgraph] = [
    await tuned('consilium', count),
    await tuned('dbos', count),
    await tuned('langgraph', count / 5),
  ];
  const turns = await repeated(repeats, async () => ({
    ours: await ours(),
    dbos: await dbos(),
    langgraph: await langgraph(),
  }));
  const fasterPeer = turns.map((turn) => Math.max(turn.dbos, turn.langgraph));
  const throughKafka = await kafkaRates(count / 2, repeats);
  const { phases } = readRecording(await recordingFile());
  return [
    { what: 'steps in the deliberation that each engine runs', values: [phases.flat().length], unit: 'steps' },
    { what: 'Consilium, one process', values: turns.map((turn) => turn.ours), unit: '/s' },
    { what: 'DBOS Transact', values: turns.map((turn) => turn.dbos), unit: '/s' },
    { what: 'LangGraph.js', values: turns.map((turn) => turn.langgraph), unit: '/s' },
    {
      what: 'Consilium against the faster peer',
      values: turns.map((turn, index) => turn.ours / fasterPeer[index]!),
      unit: 'x',
      target: '4',
    },
    { what: 'Consilium through Kafka, one process a stage', values: throughKafka, unit: '/s' },
    {
      what: 'the same against the faster peer',
      values: throughKafka.map((rate, index) => rate / fasterPeer[index]!),
      unit: 'x',
      target: '2.5',
    },
  ];
};
