import type { SelectQueryBuilder } from 'typeorm';
import { InputError } from '#engine';
import type { StreamEntity } from './entities';

export const LIST_SORTS = ['newest', 'oldest', 'highestRisk', 'lowestRisk'] as const;
export type ListSort = (typeof LIST_SORTS)[number];

/** A row's position, which must fit a bigint. Where rows go by risk, the row's risk and `_` come before it. */
export const LIST_CURSOR = /^(?:(\d(?:\.\d{1,25})?(?:e-\d{1,3})?)_)?(\d{1,18})$/;

type Query = SelectQueryBuilder<StreamEntity>;

/**
 * One page of the streams that `query` finds. A cursor holds a place in the order, so a far page costs what the first
 * does, and rows that come or go move no other. In an order by risk, the rows that have none come last.
 */
export async function readPage(
  query: Query,
  sort: ListSort,
  limit: number,
  cursor?: string,
): Promise<{ streams: StreamEntity[]; nextCursor?: string }> {
  const isByRisk = sort === 'highestRisk' || sort === 'lowestRisk';
  const [direction, beyond] =
    sort === 'newest' || sort === 'highestRisk' ? (['DESC', '<'] as const) : (['ASC', '>'] as const);
  const [, riskText, position] = LIST_CURSOR.exec(cursor ?? '') ?? [];
  const risk = riskText === undefined ? undefined : Number(riskText);
  if (cursor !== undefined && (position === undefined || (risk !== undefined && !isByRisk)))
    throw new InputError('the cursor is not one that a list in this order gave');

  const found: StreamEntity[] = [];
  const read = async (conditions: readonly (string | false)[], keys: readonly string[]): Promise<void> => {
    const part = query.clone().setParameters({ risk, position });
    for (const condition of conditions) if (condition) part.andWhere(condition);
    for (const key of keys) part.addOrderBy(key, direction);
    found.push(...(await part.limit(limit + 1 - found.length).getMany()));
  };
  const isPastRisks = position !== undefined && risk === undefined;
  if (isByRisk && !isPastRisks) {
    const onwards = risk !== undefined && `(stream.risk, stream.position) ${beyond} (:risk, :position)`;
    await read(['stream.risk IS NOT NULL', onwards], ['stream.risk', 'stream.position']);
  }
  if (found.length <= limit)
    await read(
      [isByRisk && 'stream.risk IS NULL', isPastRisks && `stream.position ${beyond} :position`],
      ['stream.position'],
    );

  const streams = found.slice(0, limit);
  const last = found.length > limit ? streams.at(-1) : undefined;
  return {
    streams,
    nextCursor: last && (isByRisk && last.risk !== null ? `${last.risk}_${last.position}` : last.position),
  };
}
