// `npm run dictionary`: writes the text from which new logs start to compress their payloads. Run it before a release.
// Every installation stores that text, so it is made only from the synthetic samples.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packageFile } from '#platform/package-files';

/** Deflate looks back 32 kB, and a payload needs some of that for itself. */
const MOST_BYTES = 28_000;
/** A payload's skeleton and its sentences, without the numbers between them. */
const SHARED_TEXT = /(?:[^\d]|(?<=[a-z])\d){8,}/gi;

function samplePayloads(folder: string): string[][] {
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, CONSILIUM_DATA_DIR: folder };
  const run = (...args: string[]): string =>
    execFileSync(process.execPath, [packageFile('bin', 'consilium.js'), ...args], {
      env,
      cwd: folder,
      encoding: 'utf8',
    });
  const lines = run('run', packageFile('assets', 'samples'), '--format', 'jsonl').trim().split('\n');
  const ids = lines.map((line) => (JSON.parse(line) as { deliberationId: string }).deliberationId);
  run('export', ...ids, '--out', 'all.json');
  const { deliberations } = JSON.parse(readFileSync(join(folder, 'all.json'), 'utf8')) as {
    deliberations: { events: { data: unknown }[] }[];
  };
  // Whoever erases a sample must not find its id in the database afterwards.
  return deliberations.map(({ events }) =>
    events.map(({ data }) => JSON.stringify(data).replaceAll(/synthetic-[\w-]+/g, '')),
  );
}

/** What most deliberations hold comes last, where deflate reaches it most cheaply. */
function dictionaryOf(deliberations: readonly string[][]): string {
  const counts = new Map<string, number>();
  for (const payloads of deliberations)
    for (const text of new Set(payloads.join('').match(SHARED_TEXT))) counts.set(text, (counts.get(text) ?? 0) + 1);
  const commonestLast = [...counts].sort(([, a], [, b]) => a - b).map(([text]) => text);
  return commonestLast.join('').slice(-MOST_BYTES);
}

const folder = mkdtempSync(join(tmpdir(), 'consilium-dictionary-'));
try {
  writeFileSync(packageFile('assets', 'payload-dictionary.txt'), dictionaryOf(samplePayloads(folder)));
} finally {
  rmSync(folder, { recursive: true });
}
