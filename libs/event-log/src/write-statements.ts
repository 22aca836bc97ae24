import { isAnswered, nextPrecedence, promoteFinished } from './current-results';
import { oweDeliveries } from './deliveries';
import { GATE } from './erasure-gate';
import { OUTBOX_COLUMNS } from './outbox';
import { PROJECTION_COLUMNS, SET_PROJECTION } from './projection';

// Payloads travel as one run of bytes, so that none is escaped a second time. An append's last event says where they are.
const WRITE_EVENTS = `
  event AS (
    SELECT e.*, substring($3::bytea FROM start + 1 FOR bytes) AS content FROM json_to_recordset($2::text::json) AS e(
      stream_id uuid, sequence integer, type text, time timestamptz, key text, digest text, hash text, salt uuid,
      start integer, bytes integer)
    WHERE e.stream_id IN (SELECT id FROM accepted)),
  headers AS (
    INSERT INTO events SELECT stream_id, sequence, type, time, key, decode(digest, 'hex'), decode(hash, 'hex') FROM event),
  bodies AS (
    INSERT INTO payloads SELECT stream_id, sequence, salt,
      CASE WHEN salt IS NOT NULL THEN convert_from(content, 'UTF8') END, CASE WHEN salt IS NULL THEN content END
    FROM event WHERE start IS NOT NULL),
  messages AS (
    INSERT INTO outbox (id, stream_id, sequence, topic, due, taken_at)
    SELECT m.*, CASE WHEN $5 THEN now() END FROM json_to_recordset($4::text::json) AS m(${OUTBOX_COLUMNS})
    WHERE m.stream_id IN (SELECT id FROM accepted))`;

// Within the statement, `subjects` still has the former names.
const RENAME = `
  renamed AS (
    UPDATE subjects SET patient_id = names->>'patientId', encounter_id = names->>'encounterId', identifiers = names->'identifiers'
    FROM accepted WHERE stream_id = ANY($6::uuid[]) AND stream_id = id AND names IS NOT NULL),
  refiled AS (
    SELECT DISTINCT ON (1) opened.series, accepted.id AS stream_id FROM accepted
    CROSS JOIN LATERAL (SELECT * FROM subjects WHERE stream_id = accepted.id OFFSET 0) former
    CROSS JOIN LATERAL (SELECT * FROM subjects WHERE case_digest = former.case_digest OFFSET 0) sibling
    CROSS JOIN LATERAL (SELECT series FROM streams WHERE id = sibling.stream_id OFFSET 0) opened
    WHERE former.patient_id <> names->>'patientId' AND sibling.source_id IS NOT NULL AND opened.series IS NOT NULL),
  ${oweDeliveries('patient', 'refiled')}`;

const PROMOTE = `finished AS (SELECT * FROM accepted WHERE finishes), ${promoteFinished('$5')}`;

/** A whole case that finishes within this long needs no alarm ahead of its result. */
const ALARM_GRACE_MS = 2000;

// A deliberation that has a trigger was opened by a stream which has raised the alarm already.
const RAISE = `
  raised AS (
    SELECT DISTINCT ON (1) coalesce(series, alarm) AS series, id AS stream_id, series IS NOT NULL AS is_whole
    FROM accepted WHERE alarm IS NOT NULL AND trigger IS NULL),
  ${oweDeliveries('critical', 'raised', `is_whole::integer * ${ALARM_GRACE_MS}`)}`;

/** It is planned each time that it runs, so it holds only the parts that a batch needs. */
export function appendStatement({
  renames,
  promotes,
  raises,
}: Record<'renames' | 'promotes' | 'raises', boolean>): string {
  return `
  WITH ${GATE},
  accepted AS (
    UPDATE streams SET sequence = change.sequence, head = change.head, updated_at = change.time, sealed = false,
      quiet_since = now(), wake_count = 0, ${SET_PROJECTION}
    FROM json_to_recordset($1::text::json) AS change(
      id uuid, expected integer, sequence integer, head text, time timestamptz, finishes boolean, names jsonb, alarm text,
      ${PROJECTION_COLUMNS})
    WHERE streams.id = ANY($6::uuid[]) AND streams.id = change.id
      AND streams.sequence = change.expected AND streams.status <> 'erased'
    RETURNING streams.id, streams.sequence, series, precedence, trigger, finishes, names, alarm),
  ${[WRITE_EVENTS, renames && RENAME, promotes && PROMOTE, raises && RAISE].filter(Boolean).join(',')}
  SELECT accepted.id AS accepted ${promotes ? ', notices.* FROM accepted LEFT JOIN notices ON "streamId" = accepted.id' : 'FROM accepted'}`;
}

// An erasure that is dated in the future was made before the clock was set back. A message that has only just been
// sent by the present clock then came after it.
const SENT_BEFORE_ERASURE = `
  EXISTS (SELECT FROM erasures WHERE erasures.case_digest = ANY(s.digests) AND erasures.time >= s.sent_at
    AND (erasures.time <= clock_timestamp() OR s.sent_at - clock_timestamp() NOT BETWEEN '-5 min' AND '5 s'))`;

/**
 * Whether the input `sent` yields: it looks back, its source has gone on, or its series has a later one from elsewhere.
 * That is asked in the statement that writes it, which a frozen link can hold up while another replica goes on. A time
 * in the future was written before the clock was set back, and orders nothing.
 */
const yields = (series: string): string => `sent.yields OR ${isAnswered('sent.source_id', 'sent.source_key')}
  OR (sent.accepted_at IS NOT NULL AND EXISTS (
  SELECT FROM subjects kin CROSS JOIN LATERAL (SELECT * FROM streams later WHERE later.id = kin.stream_id OFFSET 0) later
  WHERE kin.case_digest = sent.case_digest AND later.series = ${series} AND later.precedence > 0
    AND later.accepted_at > sent.accepted_at AND later.accepted_at <= clock_timestamp()
    AND (kin.source_id = sent.source_id) IS NOT TRUE OFFSET 0))`;

export const OPEN = `
  WITH ${GATE},
  stream AS (
    SELECT * FROM json_to_recordset($1::text::json) AS s(
      id uuid, workflow text, purpose text, fork_of uuid, source_id uuid, identity text, case_id text, case_digest text,
      patient_id text, encounter_id text, identifiers jsonb, sent_at timestamptz, digests text[], series text,
      source_key text, yields boolean, trigger text, accepted_at timestamptz, sequence integer, head text, time timestamptz, ${PROJECTION_COLUMNS})
    WHERE (s.source_id IS NULL OR (SELECT status <> 'erased' FROM streams WHERE id = s.source_id))
      AND (s.sent_at IS NULL OR NOT ${SENT_BEFORE_ERASURE})),
  subject AS (
    INSERT INTO subjects (stream_id, identity, case_id, case_digest, patient_id, encounter_id, identifiers, source_id)
    SELECT id, identity, case_id, case_digest, patient_id, encounter_id, identifiers, source_id FROM stream ORDER BY identity
    ON CONFLICT (identity) DO UPDATE SET identity = excluded.identity
    RETURNING stream_id, identity),
  accepted AS (
    INSERT INTO streams (id, workflow, purpose, fork_of, opened_at, updated_at, sequence, head, status, due, headline, risk,
      panel, ward, aliases, rank, card, series, precedence, trigger, accepted_at)
    SELECT id, workflow, purpose, fork_of, time, time, sequence, head, status, due, headline, risk,
      panel, ward, aliases, rank, card::jsonb, series, ${nextPrecedence(yields('sent.series'))}, trigger, coalesce(accepted_at, now())
    FROM stream sent WHERE id IN (SELECT stream_id FROM subject)
    RETURNING id),
  ${WRITE_EVENTS}
  SELECT stream_id AS id, identity FROM subject`;

// The stream's row is locked here and by the append that finishes it, so one of the two always sees the other. A
// result that is current, with no later input beside it, keeps its revision.
export const RESUBMIT = `
  WITH ${GATE},
  again AS (
    UPDATE streams SET precedence = greatest(precedence, ${nextPrecedence(yields('streams.series'))}), trigger = sent.trigger,
      accepted_at = greatest(least(streams.accepted_at, now()), coalesce(sent.accepted_at, now()))
    FROM json_to_recordset($1::text::json)
      AS sent(id uuid, case_digest text, source_id uuid, source_key text, yields boolean, trigger text, accepted_at timestamptz)
    WHERE streams.id = ANY($3::uuid[]) AND streams.id = sent.id AND status <> 'erased'
      AND NOT EXISTS (SELECT FROM archived WHERE stream_id = streams.id AND state <> 'planned' OFFSET 0)
    RETURNING streams.id, status, sequence, series, precedence, streams.trigger, case_digest),
  finished AS (
    SELECT * FROM again WHERE status = 'completed' AND NOT EXISTS (
      SELECT FROM current_results standing WHERE standing.series = again.series AND standing.stream_id = again.id
        AND standing.precedence >= (
          SELECT coalesce(max((SELECT precedence FROM streams WHERE id = stream_id AND series = again.series)), standing.precedence)
          FROM subjects WHERE case_digest = again.case_digest AND stream_id <> again.id) OFFSET 0)),
  ${promoteFinished('$2')}
  SELECT again.id AS accepted, status, notices.* FROM again LEFT JOIN notices ON "streamId" = again.id`;
