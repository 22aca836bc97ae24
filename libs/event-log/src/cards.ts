import type { EntityManager } from 'typeorm';
import type { Status } from '#engine';
import type { Identifier } from './identifiers';

/** A stream that serves a case, as a report on many streams reads it. Times are epoch milliseconds. */
export interface CardRow<Fields> {
  readonly id: string;
  readonly status: Status;
  readonly caseId: string;
  readonly patientId: string | null;
  readonly encounterId: string | null;
  readonly identifiers: readonly Identifier[];
  /** The same for all that can become one case's current result. */
  readonly series: string | null;
  /** Its case has no current result, since that was withdrawn. */
  readonly isWithdrawn: boolean;
  readonly openedAt: number;
  /** When the stream on whose behalf it was opened began, or else its own beginning. */
  readonly firstSeenAt: number;
  /** Null until the workflow gives it a card, and for a stream that format 1 stored. */
  readonly fields: Fields | null;
}

const PAGE_SIZE = 2000;

const milliseconds = (time: string): string => `(extract(epoch FROM ${time}) * 1000)::float8`;

// OFFSET 0 keeps each join on its index, whatever the statistics say.
const PAGE = `
  SELECT id, position, status, case_id AS "caseId", patient_id AS "patientId", encounter_id AS "encounterId",
         identifiers, series, card AS fields, ${milliseconds('opened_at')} AS "openedAt",
         ${milliseconds('coalesce((SELECT opened_at FROM streams WHERE id = subject.source_id), opened_at)')} AS "firstSeenAt",
         EXISTS (SELECT FROM current_results WHERE series = stream.series AND withdrawn_by IS NOT NULL OFFSET 0) AS "isWithdrawn"
  FROM streams stream CROSS JOIN LATERAL (SELECT * FROM subjects WHERE stream_id = stream.id OFFSET 0) subject
  WHERE workflow = $1 AND purpose = 'served' AND position > $2 AND opened_at >= $3
  ORDER BY position LIMIT ${PAGE_SIZE}`;

/** A workflow's served streams, oldest first. Erased ones are left out, and archived ones are not. */
export async function readCards<Fields>(
  manager: EntityManager,
  workflow: string,
  openedSince = new Date(0),
): Promise<CardRow<Fields>[]> {
  const rows: (CardRow<Fields> & { position: string })[] = [];
  for (;;) {
    const page = await manager.query<typeof rows>(PAGE, [workflow, rows.at(-1)?.position ?? '0', openedSince]);
    rows.push(...page);
    if (page.length < PAGE_SIZE) return rows;
  }
}
