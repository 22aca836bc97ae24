import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { type ClinicalCase, type InputOptions, readCases, type Rejection } from '#ehr';

export type Files = Record<string, string | Uint8Array>;

export interface Read {
  readonly cases: ClinicalCase[];
  readonly rejected: Rejection[];
  readonly notices: string[];
}

export async function readPaths(paths: string[], options: InputOptions = {}): Promise<Read> {
  const read: Read = { cases: [], rejected: [], notices: [] };
  for await (const outcome of readCases(paths, { ...options, onNotice: (text) => read.notices.push(text) })) {
    if ('case' in outcome) read.cases.push(outcome.case);
    else read.rejected.push(outcome.rejected);
  }
  return read;
}

/** Reads from standard input, in chunks of the given size. */
export function readInput(
  content: string | Uint8Array | object,
  options?: InputOptions,
  chunk = 1 << 16,
): Promise<Read> {
  const bytes = Buffer.from(
    typeof content === 'string' || ArrayBuffer.isView(content) ? (content as any) : JSON.stringify(content),
  );
  async function* stdin(): AsyncGenerator<Buffer> {
    for (let at = 0; at < bytes.length; at += chunk) yield bytes.subarray(at, at + chunk);
  }
  return readPaths(['-'], { ...options, stdin: stdin() });
}

export async function readOne(content: string | Uint8Array | object, options?: InputOptions): Promise<ClinicalCase> {
  const { cases, rejected } = await readInput(content, options);
  expect(rejected).toEqual([]);
  expect(cases).toHaveLength(1);
  return cases[0]!;
}

export async function inFolder<Value>(files: Files, action: (folder: string) => Promise<Value>): Promise<Value> {
  const folder = mkdtempSync(join(tmpdir(), 'consilium-test-'));
  try {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), content);
    }
    return await action(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export const readFolder = (files: Files, options?: InputOptions): Promise<Read> =>
  inFolder(files, (folder) => readPaths([folder], options));

/** `variable@hour=value`, to keep expectations short. */
export const valuesOf = (stay: ClinicalCase | undefined): string[] =>
  stay?.observations.map(({ variable, hour, value }) => `${variable}@${hour}=${value}`) ?? [];

/** The warnings, without those that any tiny case gets. */
export const remarksOf = (stay: ClinicalCase | undefined): string[] =>
  stay?.warnings.filter(
    (warning) => !/^(Outside what was validated|The risk is less certain: the record is short)/.test(warning),
  ) ?? [];
