// `npm run test:live`: whole deliberations against a real model. It uses the endpoint in CONSILIUM_LLM_URL, or else
// serves LIVE_MODEL with llama.cpp. Arguments go to jest.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { messageOf } from '#engine';
import { projectRoot } from '#test/project-root';
import { startLlamaServer } from './llama-server';

const DEFAULT_MODEL = 'HuggingFaceTB/SmolLM3-3B';

async function main(): Promise<number> {
  const server = process.env.CONSILIUM_LLM_URL
    ? undefined
    : await startLlamaServer(process.env.LIVE_MODEL ?? DEFAULT_MODEL);
  try {
    const args = [
      join(projectRoot, 'scripts/jest.js'),
      ...process.argv.slice(2),
      '--runInBand',
      '--selectProjects',
      'live',
    ];
    const jest = spawn(process.execPath, args, { stdio: 'inherit', env: { ...server?.env, ...process.env } });
    const [status] = (await once(jest, 'exit')) as [number | null];
    return status ?? 1;
  } finally {
    server?.stop();
  }
}

process.once('SIGTERM', () => process.exit(1));
main().then(
  (status) => (process.exitCode = status),
  (error: unknown) => {
    console.error(messageOf(error));
    process.exit(2);
  },
);
