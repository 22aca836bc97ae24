import type { DataSource } from 'typeorm';
import { Batcher } from './batcher';
import { storable, storableJson } from './identifiers';

export interface BoardQuery {
  readonly workflow: string;
  /** Only the cards that have these fields. */
  readonly having: object;
  readonly wards?: readonly string[];
  readonly limit: number;
  /** The `nextCursor` of the page before: a rank and a position, with `_` between them. */
  readonly cursor?: string;
}

export interface BoardPage<Fields> {
  readonly cards: readonly { readonly id: string; readonly fields: Fields }[];
  readonly nextCursor?: string;
}

interface Found {
  readonly id: string;
  readonly workflow: string;
  readonly position: string;
  readonly sequence: number;
}

const BY_ALIAS = `
  SELECT wanted.place::integer, id, workflow, position, sequence FROM unnest($1::text[]) WITH ORDINALITY AS wanted(alias, place)
  CROSS JOIN LATERAL (
    SELECT * FROM streams WHERE aliases IS NOT NULL AND aliases @> ARRAY[wanted.alias] OFFSET 0) stream`;

const BOARD = `
  SELECT id, card AS fields, rank || '_' || position AS cursor FROM streams
  WHERE rank IS NOT NULL AND workflow = $1 AND card @> $2::text::jsonb AND ($6::text[] IS NULL OR ward = ANY($6))
    AND ($3::text IS NULL OR (rank, position) < ($3::text::float8, $4::text::bigint))
  ORDER BY rank DESC, position DESC LIMIT $5`;

/** Finds and lists the streams that stay open, from their projection. */
export class Presences {
  private readonly lookUps = new Batcher<string, Found[]>({ run: (aliases) => this.read(aliases) });

  constructor(private readonly dataSource: DataSource) {}

  /** The ids of the streams that have any of these aliases, oldest first. */
  async find(workflow: string, aliases: readonly string[]): Promise<string[]> {
    return [...(await this.locate(workflow, aliases)).keys()];
  }

  /** The same, each with the sequence that it has reached. */
  async locate(workflow: string, aliases: readonly string[]): Promise<Map<string, number>> {
    const found = (await Promise.all(aliases.map((alias) => this.lookUps.add(storable(alias))))).flat();
    const own = found.filter((it) => it.workflow === workflow).sort((a, b) => Number(a.position) - Number(b.position));
    return new Map(own.map(({ id, sequence }) => [id, sequence]));
  }

  /** For an alias that a migration gave to more streams than their workflow would. */
  async dropAlias(id: string, alias: string): Promise<void> {
    await this.dataSource.query('UPDATE streams SET aliases = array_remove(aliases, $2) WHERE id = $1', [id, alias]);
  }

  async board<Fields>({ workflow, having, wards, limit, cursor }: BoardQuery): Promise<BoardPage<Fields>> {
    const [rank = null, position = null] = cursor?.split('_') ?? [];
    const found = await this.dataSource.query<{ id: string; fields: Fields; cursor: string }[]>(BOARD, [
      workflow,
      storableJson(having),
      rank,
      position,
      limit + 1,
      wards ?? null,
    ]);
    const cards = found.slice(0, limit);
    return { cards, nextCursor: found.length > limit ? cards.at(-1)?.cursor : undefined };
  }

  private async read(aliases: readonly string[]): Promise<Found[][]> {
    const found = aliases.map((): Found[] => []);
    const rows = await this.dataSource.query<(Found & { place: number })[]>(BY_ALIAS, [aliases]);
    for (const row of rows) found[row.place - 1]?.push(row);
    return found;
  }
}
