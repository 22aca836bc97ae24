import type { DataSource } from 'typeorm';
import type { Status } from '#engine';

/** How far the work on a stream has kept up with its input. */
export interface BoardWork<Fields> {
  readonly status: Status;
  /** Since its last event. */
  readonly idleSeconds: number;
  /** While it runs, since the first input that no work has followed. Otherwise 0. */
  readonly waitSeconds: number;
  /** Those of its card that were asked for, with null for one that it lacks. */
  readonly fields: Fields;
}

const FIRST_WAITING = `
  SELECT time FROM events WHERE stream_id = id AND sequence > (
    SELECT sequence FROM events WHERE stream_id = id AND type <> $2 ORDER BY sequence DESC LIMIT 1)
  ORDER BY sequence LIMIT 1`;

/** Every stream on a workflow's board. `inputType` is the type of the events that bring it work. */
export function readBoardWork<Fields>(
  dataSource: DataSource,
  workflow: string,
  inputType: string,
  fields: readonly (keyof Fields)[],
): Promise<BoardWork<Fields>[]> {
  return dataSource.query(
    `SELECT status, extract(epoch FROM now() - updated_at)::float8 AS "idleSeconds",
       coalesce(extract(epoch FROM now() - CASE WHEN status = 'running' THEN (${FIRST_WAITING}) END), 0)::float8 AS "waitSeconds",
       (SELECT jsonb_object_agg(name, card -> name) FROM unnest($3::text[]) AS name) AS fields
     FROM streams WHERE rank IS NOT NULL AND workflow = $1`,
    [workflow, inputType, fields],
  );
}
