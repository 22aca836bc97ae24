import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { valueOf, type ModelRecord } from './model';
import type { Site } from './site';
import { storedPayloads } from '../stored-payloads';

// What an auditor finds who reads the tables and the files, and asks the product nothing.

export interface FoundStream {
  readonly id: string;
  readonly status: string;
  /** Where it was moved, whether or not it has been erased since. */
  readonly file: string | null;
  /** In its events, wherever they lie. */
  readonly secrets: string[];
}

export function secretsOf({ caseId, names, notes }: ModelRecord): string[] {
  return [...new Set([caseId, ...names.map(valueOf), ...notes])].sort();
}

export function secretsIn({ mark }: Site, content: Buffer | string): string[] {
  const bytes = Buffer.isBuffer(content) ? content : Buffer.from(content);
  const found = new Set<string>();
  for (let at = bytes.indexOf(mark); at >= 0; at = bytes.indexOf(mark, at + 1)) {
    const secret = /^<\d+~[\w ]+>/.exec(bytes.toString('latin1', at, at + 40));
    if (secret) found.add(secret[0]);
  }
  return [...found].sort();
}

export async function readStreams(site: Site): Promise<FoundStream[]> {
  const rows = await site.owner.dataSource.query(
    `SELECT id, status, (SELECT file FROM archived WHERE stream_id = id AND state <> 'planned') FROM streams ORDER BY id`,
  );
  const payloads = await storedPayloads((sql) => site.owner.dataSource.query(sql));
  const inLog = (id: string): string => payloads.flatMap((it) => (it.id === id ? it.text : [])).join(' ');
  const inArchive = (file: string, id: string): string =>
    JSON.stringify(
      JSON.parse(readFileSync(join(site.archives, file), 'utf8')).deliberations.find((each) => each.id === id),
    );
  return rows.map((row) => ({
    ...row,
    secrets: secretsIn(site, row.file ? inArchive(row.file, row.id) : inLog(row.id)),
  }));
}

/** Each place, with the secrets in it. */
export type Sightings = [place: string, secrets: string[]][];

export async function searchTables(site: Site): Promise<Sightings> {
  const rows = await site.owner.dataSource.query(
    site.tables
      .map((table) => `SELECT '${table}' AS name, string_agg(row::text, ' ') AS text FROM ${table} row`)
      .join(' UNION ALL '),
  );
  const unpacked = await storedPayloads((sql) => site.owner.dataSource.query(sql));
  rows.push({ name: 'payloads', text: unpacked.map(({ text }) => text).join(' ') });
  return rows.map(({ name, text }) => [`table ${name}`, secretsIn(site, text ?? '')]);
}

export function searchFolder(site: Site, folder: string): Sightings {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile())
    .map((path) => [path, secretsIn(site, readFileSync(path))]);
}
