// What is left at the end of a run: in the tables, on the topics, at the gateway and at the webhook's receiver.
import { ERASED_MARK, type Patient } from './patients';
import type { Site } from './site';

/** A result, as any outlet gives it. */
export interface Served {
  readonly caseId: string;
  readonly deliberationId: string;
  readonly revision: number;
  readonly status?: string;
  readonly asOfHour?: number;
  readonly bundle?: string;
}

export type Findings = Awaited<ReturnType<typeof readFindings>>;

export function groupBy<Item>(items: readonly Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
}

const byCase = <Item extends { caseId: string }>(items: readonly Item[]) => groupBy(items, ({ caseId }) => caseId);

function servedIn({ caseId, deliberationId, revision, status, asOfHour, bundle }: Served): Served {
  return { caseId, deliberationId, revision, status, asOfHour, bundle };
}

async function get(site: Site, path: string): Promise<any> {
  const { status, body } = await site.request(path);
  if (status === 404 || status === 410) return undefined;
  if (status !== 200) throw new Error(`GET ${path} gave ${status}: ${JSON.stringify(body)}`);
  return body;
}

async function listCurrent(site: Site): Promise<Served[]> {
  const rows: Served[] = [];
  let cursor = '';
  do {
    const page = await get(site, `/v1/deliberations?workflow=mortality&current=true&limit=1000${cursor}`);
    rows.push(...page.rows.map(servedIn));
    cursor = page.nextCursor ? `&cursor=${page.nextCursor}` : '';
  } while (cursor);
  return rows;
}

async function getEach(site: Site, route: string, patients: readonly Patient[]): Promise<Map<string, any>> {
  const found = new Map<string, any>();
  for (const { caseId } of patients) found.set(caseId, await get(site, route + caseId));
  return found;
}

/** The erased ids in any row of any table. A payload may be compressed, but every stream that is whole has a subject. */
async function searchTables({ deployment }: Site): Promise<string[]> {
  const tables = await deployment.sql(`SELECT tablename FROM pg_tables WHERE schemaname = 'public'`);
  const searches = tables.map(
    ({ tablename }) =>
      `SELECT substring(row::text FROM '${ERASED_MARK}\\w+-\\d+') AS trace FROM ${tablename} row
       WHERE strpos(row::text, '${ERASED_MARK}') > 0`,
  );
  const orphans = 'SELECT stream_id::text FROM payloads WHERE sequence = 1 EXCEPT SELECT stream_id::text FROM subjects';
  const leftOver = `SELECT id::text FROM streams JOIN payloads ON stream_id = id
    WHERE status = 'erased' AND payloads.sequence < streams.sequence`;
  const found = await deployment.sql([...searches, `(${orphans})`, leftOver].join(' UNION '));
  return found.flatMap(({ trace }) => trace ?? []);
}

/** A case's streams, with the events that they hold, one to a line. */
export async function storyOf({ deployment }: Site, caseId: string): Promise<string> {
  const rows = await deployment.sql(`
    SELECT concat_ws(' ', workflow, id, status, trigger, precedence, opened_at, headline, (
      SELECT string_agg(concat_ws(' ', E'\\n ', time, type, key, left(body, 200)), '' ORDER BY sequence)
      FROM events LEFT JOIN payloads USING (stream_id, sequence) WHERE stream_id = id AND workflow = 'stay')) AS line
    FROM streams JOIN subjects ON subjects.stream_id = id WHERE case_id = '${caseId}' ORDER BY position`);
  return rows.map(({ line }) => line).join('\n');
}

export async function readFindings(site: Site, patients: readonly Patient[]) {
  const { deployment, receiver } = site;
  const lastOfKey = new Map((await deployment.consume('risk.current')).map(({ key, value }) => [key, value]));
  const predictions = (await deployment.consume('prediction.fused')).map(({ value, headers }) => ({
    ...servedIn(JSON.parse(value!)),
    at: Date.parse(headers.ce_time!),
  }));
  const deliberations: (Served & { openedAt: Date; predictions: number })[] = await deployment.sql(`
    SELECT case_id AS "caseId", id AS "deliberationId", opened_at AS "openedAt", revision,
           (SELECT count(*)::int FROM events WHERE stream_id = id AND type = 'prediction.fused') AS predictions
    FROM streams JOIN subjects ON subjects.stream_id = id LEFT JOIN current_results ON current_results.stream_id = id
    WHERE workflow = 'mortality' ORDER BY position`);
  const ofCase = byCase(deliberations);
  const taken = receiver.attempts
    .filter(({ status }) => status === 204)
    .map(({ type, timestamp, data }) => ({ ...servedIn(data), type, at: Date.parse(timestamp) }));
  return {
    deliberations,
    /** The log's own word on what is current. */
    current: new Map(deliberations.filter(({ revision }) => revision !== null).map((it) => [it.caseId, it])),
    predictions,
    published: new Map(predictions.map((it) => [it.deliberationId, it])),
    /** What compaction will leave. */
    onTopic: byCase([...lastOfKey.values()].flatMap((value) => (value === null ? [] : servedIn(JSON.parse(value))))),
    listed: byCase(await listCurrent(site)),
    taken: byCase(taken),
    stays: await getEach(
      site,
      '/v1/stays/',
      patients.filter(({ route }) => route !== 'cases'),
    ),
    /** Only the cases where there is more than one answer to choose from. The list has all. */
    shown: await getEach(
      site,
      '/v1/deliberations/',
      patients.filter(({ caseId, isErased }) => isErased || ofCase.get(caseId)?.length !== 1),
    ),
    tracesInTables: await searchTables(site),
    deadLetters: await deployment.consume('dead-letter'),
    crashed: deployment.services.filter(({ hasCrashed }) => hasCrashed).map(({ name }) => name),
    verified: await deployment.cli(['verify', '--all']),
    roll: site.roll,
  };
}
