import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { workspace, type Workspace } from '#test/cli';
import { summary, transcript, type ModelAttempt } from './report';

export const modelEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => name.startsWith('CONSILIUM_LLM_')),
);

export interface LiveRun {
  cli: Workspace;
  readonly attempts: ModelAttempt[];
  /** Runs a command, and gives each result with its events. Every deliberation must complete. */
  deliberate(workflow: string, args: readonly string[]): Promise<any[]>;
  /** Keeps a text for a person to read. */
  keep(name: string, text: string): void;
}

/** One for a spec. With CONSILIUM_DATA_DIR set, a run that was stopped goes on, and pays for no answer twice. */
export function liveRun(): LiveRun {
  const folder = mkdtempSync(join(tmpdir(), 'consilium-live-'));
  const { CONSILIUM_DATA_DIR } = process.env;
  const live: LiveRun = {
    cli: undefined!,
    attempts: [],
    keep: (name, text) => writeFileSync(join(folder, name), text),
    async deliberate(workflow, args) {
      const { lines, stderr } = await live.cli.run([...args, '--format', 'jsonl']);
      if (lines.length === 0) throw new Error(stderr);
      for (const line of lines) {
        // `diagnose` writes the published method's field names.
        const id = line.deliberationId ?? line.deliberation_id;
        line.events = (await live.cli.run(['replay', id, '--format', 'jsonl'])).lines;
        const records = line.events.filter(({ type }) => type === 'effect.recorded').map(({ data }) => data);
        const calls = records.filter(({ request, result }) => request.kind === 'chat' && result);
        live.attempts.push(...calls.map((call) => ({ ...call, workflow })));
      }
      const unfinished = lines.filter((line) => line.status !== 'completed' && line.completion_status !== 'complete');
      expect(unfinished.map(({ events, ...result }) => result)).toEqual([]);
      return lines;
    },
  };

  jest.setTimeout(4 * 3600_000);
  beforeAll(async () => {
    live.cli = await workspace({ ...modelEnv, ...(CONSILIUM_DATA_DIR && { CONSILIUM_DATA_DIR }) });
  });
  afterAll(() => {
    live.keep('prompts-and-answers.txt', transcript(live.attempts));
    process.stderr.write(`\n${modelEnv.CONSILIUM_LLM_MODEL}\n\n${summary(live.attempts)}\n\nTo read: ${folder}\n\n`);
  });
  return live;
}
