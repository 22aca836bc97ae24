import { Packing } from '#event-log';

type Query = (sql: string) => Promise<any[]>;

/** The text of every payload in the table, whether an event still points at it or not. */
export async function storedPayloads(query: Query): Promise<{ id: string; sequence: number; text: string }[]> {
  const packing = await Packing.load(query);
  const rows = await query('SELECT stream_id AS id, sequence, salt, body, packed FROM payloads ORDER BY id, sequence');
  return rows.flatMap(({ id, sequence, ...stored }) =>
    packing
      .unpack(stored)
      .map(({ payload }, index, all) => ({ id, sequence: sequence - all.length + 1 + index, text: payload! })),
  );
}

export async function payloadsHolding(query: Query, wanted: string): Promise<string[]> {
  return (await storedPayloads(query)).filter(({ text }) => text.includes(wanted)).map(({ id }) => id);
}
