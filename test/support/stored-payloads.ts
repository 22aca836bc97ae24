import { Packing } from '#event-log';

type Query = (sql: string) => Promise<any[]>;

/** The text of every row of `payloads`, whether an event still points at it or not. */
export async function storedPayloads(query: Query): Promise<{ id: string; sequence: number; text: string }[]> {
  const packing = await Packing.load(query);
  const rows = await query('SELECT stream_id AS id, sequence, body, packed FROM payloads ORDER BY id, sequence');
  return rows.map(({ id, sequence, ...stored }) => ({ id, sequence, text: packing.unpack(stored)! }));
}

export async function payloadsHolding(query: Query, wanted: string): Promise<string[]> {
  return (await storedPayloads(query)).filter(({ text }) => text.includes(wanted)).map(({ id }) => id);
}
