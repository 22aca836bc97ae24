import type { EntityManager } from 'typeorm';
import { ConflictError, DELIBERATION_ERASED, faultPoint, serializeEvent, type Purpose } from '#engine';
import { recordAccess } from './access-log';
import { oweScrubs } from './archive-index';
import { CURRENT_NOTICE } from './current-results';
import { oweRewrite } from './embedded/rewrite';
import { shutGate } from './erasure-gate';
import type { EventLog } from './event-log';
import { readHolds } from './holds';
import { aliasDigest, caseDigest, patientDigest } from './identifiers';
import { eventMessage } from './outbox';
import { findRecords, type Records, type Target } from './subjects';
import type { Append } from './writer';

interface LockedStream {
  readonly id: string;
  readonly workflow: string;
  readonly purpose: Purpose;
  readonly sequence: number;
  readonly hash: string;
  readonly prompt: number;
  readonly completion: number;
  readonly cost: number;
}

/** What an erasure would reach. Throws `ConflictError` where any of it is held, or where it fits two patients. */
export async function findErasable(manager: EntityManager, target: Target): Promise<Records> {
  const found = await findRecords(manager, target);
  const [hold] = await readHolds(manager, [found]);
  if (!hold) return found;
  const held = hold.caseId === undefined ? `patient ${hold.patientId}` : `case ${hold.caseId}`;
  throw new ConflictError(
    `nothing was erased: ${held} is under a legal hold, placed by ${hold.placedBy} on ${hold.placedAt}`,
  );
}

/** Whether `id` is that of an erased case, or of one of these `aliases` of one. */
export async function wasErased(
  manager: EntityManager,
  id: string,
  aliases: readonly ('encounter' | 'patient')[] = [],
): Promise<boolean> {
  const digests = [caseDigest(id), ...aliases.map((kind) => aliasDigest(kind, id))];
  return (await manager.query<unknown[]>('SELECT 1 FROM erasures WHERE case_digest = ANY($1)', [digests])).length > 0;
}

/**
 * Erases all of the target's streams, or none. Their chains stay whole. The embedded store's files and the archives in
 * `folders` must be rewritten next, which is noted so that a crash cannot leave it undone.
 */
export async function erase(
  log: EventLog,
  target: Target,
  by: string,
  folders: readonly string[] = [],
): Promise<Records> {
  const { found, messages } = await log.dataSource.transaction(async (manager) => {
    await shutGate(manager, log.isEmbedded);
    const found = await findErasable(manager, target);
    if (found.deliberationIds.length === 0) return { found, messages: [] };
    await faultPoint('erasure.scoped');
    const ids = [found.deliberationIds];
    const streams = await manager.query<LockedStream[]>(
      `SELECT id, workflow, purpose, sequence, head AS hash, prompt_tokens AS prompt,
              completion_tokens AS completion, cost
       FROM streams WHERE id = ANY($1::uuid[]) ORDER BY id FOR UPDATE`,
      ids,
    );
    for (const table of ['payloads', 'deliveries', 'subjects'])
      await manager.query(`DELETE FROM ${table} WHERE stream_id = ANY($1::uuid[])`, ids);
    // A notice stays: if its relay puts the result after the tombstone and then dies, it brings another tombstone.
    await manager.query(`DELETE FROM outbox WHERE stream_id = ANY($1::uuid[]) AND topic <> '${CURRENT_NOTICE}'`, ids);
    const notices = await log.currentResults.eraseWithin(manager, found.deliberationIds);
    await manager.query('UPDATE streams SET review = NULL, series = NULL WHERE id = ANY($1::uuid[])', ids);
    await manager.query('INSERT INTO erasures SELECT unnest($1::text[]), clock_timestamp() ON CONFLICT DO NOTHING', [
      digestsOf(target, found),
    ]);
    const appends = streams.map((stream) => erasureOf(stream, by));
    await log.writer.appendWithin(manager, appends);
    await recordAccess(manager, by, 'erase', found.deliberationIds);
    if (log.isEmbedded) await oweRewrite(manager);
    await oweScrubs(manager, folders);
    await faultPoint('erasure.deleted');
    return { found, messages: [...appends.flatMap(({ messages }) => messages), ...notices] };
  });
  await faultPoint('erasure.committed');
  log.outbox.announce(messages);
  return found;
}

/** What recognises the messages that were sent before this erasure, and no other patient's. */
function digestsOf(target: Target, { caseIds, sharedCaseIds, patient, records }: Records): string[] {
  const identifiers = patient?.identifiers ?? [];
  const isWholePatient = target.caseId === undefined && target.deliberationId === undefined;
  return [
    ...caseIds.filter((caseId) => !sharedCaseIds.includes(caseId)).map(caseDigest),
    ...(isWholePatient ? [undefined] : sharedCaseIds).flatMap((caseId) =>
      identifiers.map((identifier) => patientDigest(identifier, caseId)),
    ),
    ...records.flatMap(({ encounterId }) => (encounterId ? aliasDigest('encounter', encounterId) : [])),
    ...(isWholePatient ? identifiers : []).map(({ value }) => aliasDigest('patient', value)),
  ];
}

function erasureOf({ id, workflow, purpose, sequence, hash, ...usage }: LockedStream, by: string): Append {
  const event = serializeEvent(
    { type: DELIBERATION_ERASED, data: { by } },
    sequence + 1,
    new Date().toISOString(),
    null,
  );
  return {
    streamId: id,
    expected: { sequence, hash },
    events: [event],
    messages: purpose === 'served' ? [eventMessage(id, workflow, event, [])] : [],
    projection: { status: 'erased', due: [], usage: { ...usage, calls: 0 }, summary: {} },
  };
}
