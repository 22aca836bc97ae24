import { execFileSync, spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { finished } from '#test/cli';
import { cleanEnvironment, scratchFolder } from '#test/data-folder';
import { openTestPlatform } from '#test/platform';
import { projectRoot } from '#test/project-root';
import { asLines, stays } from '#test/stack-cases';
import { buildOf } from '../released/build';
import { repeated, secondsOf, type Figure, type Row } from './figures';

/** The resident megabytes of a process and its children, where the models run. */
function treeMemory(pid: number): number {
  const rows = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,rss='], { encoding: 'utf8' }).trim().split('\n');
  const ours = rows
    .map((row) => row.trim().split(/\s+/).map(Number))
    .filter(([own, parent]) => own === pid || parent === pid);
  return ours.reduce((sum, [, , kilobytes = 0]) => sum + kilobytes, 0) / 1024;
}

interface Installation {
  readonly folder: string;
  readonly dataDir: string;
}

interface Timing {
  readonly seconds: number;
  readonly megabytes: number;
}

async function timed({ folder, dataDir }: Installation, args: string[]): Promise<Timing> {
  const env = { ...cleanEnvironment(), CONSILIUM_DATA_DIR: dataDir };
  let megabytes = 0;
  const seconds = await secondsOf(async () => {
    const child = spawn(process.execPath, [join(folder, 'bin/consilium.js'), ...args], { cwd: dataDir, env });
    const sampler = setInterval(() => (megabytes = Math.max(megabytes, treeMemory(child.pid!))), 1000);
    const { status, stderr } = await finished(child).finally(() => clearInterval(sampler));
    if (status !== 0) throw new Error(`${args[0]} failed: ${stderr}`);
  });
  return { seconds, megabytes };
}

async function storedBytes({ dataDir }: Installation): Promise<number> {
  const platform = await openTestPlatform({}, { CONSILIUM_DATA_DIR: dataDir });
  const { dataSource } = await platform.log();
  const [{ bytes }] = await dataSource.query(
    `SELECT sum(pg_total_relation_size(relid))::float8 AS bytes FROM pg_stat_user_tables`,
  );
  await platform.close();
  return bytes;
}

async function install(folder: string): Promise<Installation> {
  const installation = { folder, dataDir: scratchFolder() };
  await timed(installation, ['migrate']);
  return installation;
}

const speedUp = (what: string, ours: readonly Timing[], theirs: readonly Timing[]): Figure => ({
  what,
  values: ours.map(({ seconds }, turn) => theirs[turn]!.seconds / seconds),
  unit: 'x',
});

/** The command line as a newcomer has it: real stays, the shipped bundle, the rules panel, start-up included. */
export const embedded: Row = async ({ repeats, quick, against }) => {
  const { cases } = await stays(quick ? 200 : 4000);
  const file = join(scratchFolder(), 'stays.jsonl');
  writeFileSync(file, asLines(cases).join('\n'));
  const ours = await install(projectRoot);
  const theirs = against === undefined ? undefined : await install(buildOf(against).folder);
  const inTurn = async (times: number, args: string[]): Promise<[Timing[], Timing[]]> => {
    const turns = await repeated(times, async () => [await timed(ours, args), theirs && (await timed(theirs, args))]);
    return [turns.map(([own]) => own!), turns.flatMap(([, other]) => other ?? [])];
  };
  const [runs, theirRuns] = await inTurn(1, ['run', file, '--format', 'jsonl']);
  const [verifies, theirVerifies] = await inTurn(repeats, ['verify', '--all']);
  const helps = await repeated(10, () => timed(ours, ['--help']));
  const rates = (timings: readonly Timing[]): number[] => timings.map(({ seconds }) => cases.length / seconds);
  const peaks = (timings: readonly Timing[]): number[] => timings.map(({ megabytes }) => megabytes);
  const stored = (await storedBytes(ours)) / cases.length / 1000;
  return [
    { what: `run, ${cases.length} stays, rules panel, embedded`, values: rates(runs), unit: '/s', target: '20' },
    { what: 'its peak memory, with its child processes', values: peaks(runs), unit: 'MB', target: 'under 2,000' },
    { what: 'stored for each deliberation, with indexes', values: [stored], unit: 'kB', target: '20' },
    { what: 'verify --all', values: rates(verifies), unit: '/s', target: '200' },
    { what: 'its peak memory', values: peaks(verifies), unit: 'MB' },
    { what: '--help', values: helps.map(({ seconds }) => seconds), unit: 's', target: '0.3' },
    ...(theirs
      ? [
          speedUp(`run, against ${against}`, runs, theirRuns),
          speedUp(`verify --all, against ${against}`, verifies, theirVerifies),
        ]
      : []),
  ];
};
