import type { EntityManager } from 'typeorm';
import type { Status } from '#engine';
import { IS_DISPLACED } from './current-results';
import { storedNames, type Identifier, type StoredNames } from './identifiers';

/** A stream that speaks for its case now: one with a row on a board, a current result, or a later input. */
export interface LiveStream<Card = unknown> {
  readonly id: string;
  readonly caseId: string;
  readonly names: StoredNames;
  readonly status: Status;
  readonly series: string | null;
  /** Its row on a board. */
  readonly card: Card | null;
  /** Null for a case that was sent whole. */
  readonly trigger: string | null;
  readonly acceptedAt: Date;
}

type Row<Card> = Omit<LiveStream<Card>, 'names'> & {
  readonly patientId: string | null;
  readonly encounterId: string | null;
  readonly identifiers: readonly Identifier[];
};

/** Of one case id, or among some streams. The latest input is first. */
export async function findLiveStreams<Card>(
  manager: EntityManager,
  among: { readonly caseId: string } | { readonly ids: readonly string[] },
): Promise<LiveStream<Card>[]> {
  const [condition, parameter] =
    'caseId' in among ? ['case_id = $1', among.caseId] : ['stream_id = ANY($1::uuid[])', among.ids];
  const rows = await manager.query<Row<Card>[]>(
    `SELECT id, case_id AS "caseId", patient_id AS "patientId", encounter_id AS "encounterId", identifiers, status,
            series, CASE WHEN rank IS NOT NULL THEN card END AS card, trigger,
            coalesce(accepted_at, opened_at) AS "acceptedAt"
     FROM (SELECT * FROM subjects WHERE ${condition} OFFSET 0) subject
     CROSS JOIN LATERAL (SELECT * FROM streams WHERE id = subject.stream_id OFFSET 0) stream
     WHERE rank IS NOT NULL OR (series IS NOT NULL AND NOT ${IS_DISPLACED}) ORDER BY precedence DESC`,
    [parameter],
  );
  return rows.map(({ patientId, encounterId, identifiers, ...stream }) => ({
    ...stream,
    names: storedNames({
      patientId: patientId ?? undefined,
      encounterId: encounterId ?? undefined,
      patientIdentifiers: identifiers,
    }),
  }));
}
