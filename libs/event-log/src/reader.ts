import type { DataSource } from 'typeorm';
import { withLazy, type SerializedEvent } from '#engine';
import { Batcher } from './batcher';
import type { Link } from './chain';
import type { Content, Packing, StoredPayload } from './packing';

interface Tail {
  readonly streamId: string;
  readonly after: number;
}

interface LinkRow extends Omit<Link, 'time' | keyof Content>, StoredPayload {
  readonly place: number;
  readonly time: number;
}

// OFFSET 0 keeps both joins on their indexes, whatever the statistics say. The embedded database has none.
const READ_TAILS = `
  SELECT tail.place::integer, e.sequence, e.type, (extract(epoch FROM e.time) * 1000)::float8 AS time, e.key,
         encode(e.digest, 'hex') AS digest, encode(e.hash, 'hex') AS hash, p.salt, p.body, p.packed
  FROM unnest($1::uuid[], $2::integer[]) WITH ORDINALITY AS tail(id, after, place)
  CROSS JOIN LATERAL (SELECT * FROM events WHERE stream_id = tail.id AND sequence > tail.after OFFSET 0) e
  LEFT JOIN LATERAL (SELECT * FROM payloads WHERE stream_id = e.stream_id AND sequence = e.sequence OFFSET 0) p ON true`;

export class StreamReader {
  private readonly tails = new Batcher<Tail, Link[]>({
    run: (tails) => this.readBatch(tails),
    // A whole stream is about this many bytes.
    sizeOf: ({ after }) => (after === 0 ? 100_000 : 0),
  });

  constructor(
    private readonly dataSource: DataSource,
    private readonly packing: Packing,
  ) {}

  /** A stream's events after a sequence, in order. */
  read(streamId: string, after = 0): Promise<Link[]> {
    return this.tails.add({ streamId, after });
  }

  /** Every stream that has events or a list row, a page at a time. A stream that has lost either is still named. */
  async *ids(pageSize: number): AsyncGenerator<string[]> {
    let after = '00000000-0000-0000-0000-000000000000';
    for (;;) {
      const rows = await this.dataSource.query<{ id: string }[]>(
        `SELECT id FROM (
           (SELECT id FROM streams WHERE id > $1 ORDER BY id LIMIT $2)
           UNION (SELECT DISTINCT stream_id FROM events WHERE stream_id > $1 ORDER BY stream_id LIMIT $2)
         ) known ORDER BY id LIMIT $2`,
        [after, pageSize],
      );
      const last = rows.at(-1);
      if (!last) return;
      yield rows.map(({ id }) => id);
      after = last.id;
    }
  }

  private async readBatch(tails: readonly Tail[]): Promise<Link[][]> {
    const rows = await this.dataSource.query<LinkRow[]>(READ_TAILS, [
      tails.map(({ streamId }) => streamId),
      tails.map(({ after }) => after),
    ]);
    const streams = tails.map((): LinkRow[] => []);
    for (const row of rows) streams[row.place - 1]?.push(row);
    return streams.map((own) => this.linksOf(own));
  }

  private linksOf(rows: LinkRow[]): Link[] {
    const contents = new Map<number, Content>();
    for (const row of rows.sort((a, b) => b.sequence - a.sequence)) {
      if (row.body === null && row.packed === null) continue;
      this.packing.unpack(row).forEach((content, index, all) => {
        contents.set(row.sequence - all.length + 1 + index, content);
      });
    }
    return rows.reverse().map(({ sequence, type, time, key, digest, hash }) => {
      const { salt = null, payload = null } = contents.get(sequence) ?? {};
      return { sequence, type, time: new Date(time).toISOString(), key, digest, hash, salt, payload };
    });
  }
}

/** Parses the data when it is first read: verifying compares most events as text alone. An erased event's is null. */
export function lazyEventOf({ sequence, type, time, key, payload: text }: Link): SerializedEvent {
  const payload = text ?? 'null';
  return withLazy({ sequence, type, time, key, payload }, 'data', (): unknown => JSON.parse(payload));
}

export function eventOf({ sequence, type, time, key, payload: text }: Link): SerializedEvent {
  const payload = text ?? 'null';
  return { sequence, type, time, key, payload, data: JSON.parse(payload) };
}
