import type { DataSource, EntityManager } from 'typeorm';

/** An archive's name, which is unique, and the folder that it was written to. It may have been moved since. */
export interface ArchivePlace {
  readonly file: string;
  readonly folder: string;
}

export interface ArchiveEntry extends ArchivePlace {
  readonly ids: string[];
}

// A stream is `planned` before its file is written, so that no crash leaves a file which the log does not know of. It
// is `moved` once its payloads have left the log, and `scrubbed` once an erasure has reached the file.

const ARCHIVE_LOCK = 0x636f6e61;
const PAGE_SIZE = 100;

/** Whoever writes or removes an archive does it in here. The action must use no other connection to the log. */
export function withArchivesLocked<Value>(
  dataSource: DataSource,
  action: (manager: EntityManager) => Promise<Value>,
): Promise<Value> {
  return dataSource.transaction(async (manager) => {
    await manager.query(`SELECT pg_advisory_xact_lock(${ARCHIVE_LOCK})`);
    // Files are written meanwhile, which is no silence. The embedded store has no limit.
    await manager.query(
      `SELECT set_config(name, '10min', true) FROM pg_settings
       WHERE name = 'idle_in_transaction_session_timeout' AND setting <> '0'`,
    );
    return action(manager);
  });
}

export async function planArchive(manager: EntityManager, { file, folder, ids }: ArchiveEntry): Promise<void> {
  await manager.query('INSERT INTO archived SELECT unnest($1::uuid[]), $2, $3', [ids, file, folder]);
}

/** Those that were begun and not finished. The log still holds all that they do. */
export function plannedArchives(manager: EntityManager): Promise<ArchiveEntry[]> {
  return entries(manager, `state = 'planned'`);
}

export async function dropPlan(manager: EntityManager, file: string): Promise<void> {
  await manager.query(`DELETE FROM archived WHERE file = $1 AND state = 'planned'`, [file]);
}

/** The files that took these streams, each with its part of them. */
export function archivesOf(manager: EntityManager, ids: readonly string[]): Promise<ArchiveEntry[]> {
  return entries(manager, `state <> 'planned' AND stream_id = ANY($1::uuid[])`, [ids]);
}

export async function* allArchives(manager: EntityManager): AsyncGenerator<ArchiveEntry> {
  const nextFiles = `SELECT DISTINCT file FROM archived WHERE file > $1 AND state <> 'planned' ORDER BY file LIMIT ${PAGE_SIZE}`;
  for (let after: string | undefined = ''; after !== undefined;) {
    const page: ArchiveEntry[] = await entries(manager, `file = ANY(ARRAY(${nextFiles}))`, [after]);
    yield* page;
    after = page.at(-1)?.file;
  }
}

/** The files that still hold erased streams, each with those. `everHeld` adds the ones that an erasure has reached. */
export function archivesWithErased(manager: EntityManager, { everHeld = false } = {}): Promise<ArchiveEntry[]> {
  const erased = `stream_id = ANY(ARRAY(SELECT id FROM streams WHERE status = 'erased'))`;
  return entries(manager, `${erased} AND (state = 'moved' OR $1 AND state = 'scrubbed')`, [everHeld]);
}

export async function markScrubbed(manager: EntityManager, { file, ids }: ArchiveEntry): Promise<void> {
  await manager.query(`UPDATE archived SET state = 'scrubbed' WHERE file = $1 AND stream_id = ANY($2::uuid[])`, [
    file,
    ids,
  ]);
}

/** What an erasure has yet to do after its commit: clear a folder of archives, or with none the unfinished files. */
export interface PendingScrub {
  readonly id: string;
  readonly folder: string | null;
}

export async function oweScrubs(manager: EntityManager, folders: readonly string[]): Promise<void> {
  await manager.query('INSERT INTO pending_scrubs (folder) SELECT unnest($1::text[])', [[null, ...folders]]);
}

export function pendingScrubs(manager: EntityManager): Promise<PendingScrub[]> {
  return manager.query('SELECT id, folder FROM pending_scrubs');
}

export async function dropScrubs(manager: EntityManager, done: readonly PendingScrub[]): Promise<void> {
  if (done.length > 0)
    await manager.query('DELETE FROM pending_scrubs WHERE id = ANY($1::uuid[])', [done.map(({ id }) => id)]);
}

export async function unknownArchives(manager: EntityManager, files: readonly string[]): Promise<string[]> {
  const rows = await manager.query<{ name: string }[]>(
    'SELECT name FROM unnest($1::text[]) name WHERE NOT EXISTS (SELECT FROM archived WHERE file = name)',
    [files],
  );
  return rows.map(({ name }) => name);
}

function entries(manager: EntityManager, condition: string, parameters?: unknown[]): Promise<ArchiveEntry[]> {
  return manager.query(
    `SELECT file, folder, array_agg(stream_id::text ORDER BY stream_id) AS ids FROM archived
     WHERE ${condition} GROUP BY file, folder ORDER BY file`,
    parameters,
  );
}
