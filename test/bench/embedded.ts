import { execFileSync } from 'node:child_process';
import { finished, workspace, type Workspace } from '#test/cli';
import { openTestPlatform } from '#test/platform';
import { asLines, stays } from '#test/stack-cases';
import { repeated, secondsOf, type Row } from './figures';

/** The resident megabytes of a process and its children, where the models run. */
function treeMemory(pid: number): number {
  const rows = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,rss='], { encoding: 'utf8' }).trim().split('\n');
  const ours = rows
    .map((row) => row.trim().split(/\s+/).map(Number))
    .filter(([own, parent]) => own === pid || parent === pid);
  return ours.reduce((sum, [, , kilobytes = 0]) => sum + kilobytes, 0) / 1024;
}

async function timed(cli: Workspace, args: string[]): Promise<{ seconds: number; megabytes: number }> {
  let megabytes = 0;
  const seconds = await secondsOf(async () => {
    const child = cli.spawn(args);
    const sampler = setInterval(() => (megabytes = Math.max(megabytes, treeMemory(child.pid!))), 1000);
    const { status, stderr } = await finished(child).finally(() => clearInterval(sampler));
    if (status !== 0) throw new Error(`${args[0]} failed: ${stderr}`);
  });
  return { seconds, megabytes };
}

async function storedBytes({ dataDir }: Workspace): Promise<number> {
  const platform = await openTestPlatform({}, { CONSILIUM_DATA_DIR: dataDir });
  const { dataSource } = await platform.log();
  const [{ bytes }] = await dataSource.query(
    `SELECT sum(pg_total_relation_size(relid))::float8 AS bytes FROM pg_stat_user_tables`,
  );
  await platform.close();
  return bytes;
}

/** The command line as a newcomer has it: real stays, the shipped bundle, the rules panel, start-up included. */
export const embedded: Row = async ({ repeats, quick }) => {
  const { cases } = await stays(quick ? 200 : 4000);
  const cli = await workspace();
  const run = await timed(cli, ['run', cli.write('stays.jsonl', asLines(cases).join('\n')), '--format', 'jsonl']);
  const verifies = await repeated(repeats, () => timed(cli, ['verify', '--all']));
  const helps = await repeated(10, () => timed(cli, ['--help']));
  return [
    {
      what: `run, ${cases.length} stays, rules panel, embedded`,
      values: [cases.length / run.seconds],
      unit: '/s',
      target: '20',
    },
    { what: 'its peak memory, with its child processes', values: [run.megabytes], unit: 'MB', target: 'under 2,000' },
    {
      what: 'stored for each deliberation, with indexes',
      values: [(await storedBytes(cli)) / cases.length / 1000],
      unit: 'kB',
    },
    { what: 'verify --all', values: verifies.map(({ seconds }) => cases.length / seconds), unit: '/s', target: '200' },
    { what: 'its peak memory', values: verifies.map(({ megabytes }) => megabytes), unit: 'MB' },
    { what: '--help', values: helps.map(({ seconds }) => seconds), unit: 's', target: '0.3' },
  ];
};
