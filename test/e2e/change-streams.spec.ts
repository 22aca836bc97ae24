import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildCase, loadInputOptions, mergeDrafts, readFragments, readMessage, type InputOptions } from '#ehr';
import { InputError, UsageError } from '#engine';
import { inputOf } from '#platform/bus/input';
import { check } from '#platform/bus/schema-registry';
import { loadSettings, openPlatform } from '#product';
import { scratchFolder } from '#test/data-folder';
import { LAB_MAPPING, scriptedRegistry, STREAMS } from '#test/stream-fixtures';

let registry: Awaited<ReturnType<typeof scriptedRegistry>>;
let options: InputOptions;
const hosts: ReturnType<typeof openPlatform>[] = [];

function openHost(env: object = { CONSILIUM_SCHEMA_REGISTRY_URL: `${registry.url}/` }) {
  hosts.push(openPlatform(loadSettings({}, { ...env })));
  return hosts.at(-1)!;
}

beforeAll(async () => {
  registry = await scriptedRegistry();
  const mapping = join(scratchFolder(), 'mapping.yaml');
  writeFileSync(mapping, LAB_MAPPING);
  options = await loadInputOptions({ mapping });
});

afterAll(async () => {
  for (const host of hosts) await host.close();
  registry.close();
});

const bytes = (encoded: string) => Buffer.from(encoded, 'base64');
const record = (value: any, key: string | null = 'k', headers = {}) => ({ topic: 't', key, value, headers });
const framed = (name: string) => {
  const { value, headers } = STREAMS.framed[name];
  const written = Object.entries<string>(headers).map(([key, it]) => [key, bytes(it).toString('latin1')]);
  return record(bytes(value), null, Object.fromEntries(written));
};
const changes = (form: string, ...tables: string[]) =>
  STREAMS.changes
    .filter(({ table }: any) => tables.includes(table))
    .map((it: any) => (it[form] && form === 'avro' ? bytes(it[form]) : it[form]));

/** A stay's case after these messages have come by a topic. */
async function after(values: readonly unknown[], caseId = 's-1') {
  const [host, drafts] = [openHost(), [] as any[]];
  for (const value of values) {
    const isWritten = value === null || typeof value === 'string' || Buffer.isBuffer(value);
    const input = await inputOf(host, record(isWritten ? value : JSON.stringify(value)));
    if (input) drafts.push(...JSON.parse(JSON.stringify(await readFragments(input, options))));
  }
  const anchor = { caseId, entries: [{ variable: 'weight', value: 70, hour: 0 }] };
  const stay = buildCase(mergeDrafts(caseId, [...drafts.filter((it) => it.caseId === caseId), anchor])).case;
  const measured = stay.observations.filter(({ variable }) => variable !== 'weight');
  return { ...stay, values: measured.map(({ variable, hour, value }) => `${variable} ${value} at ${hour}`).sort() };
}

describe("Debezium's own messages", () => {
  it.each(['connect', 'flattened', 'avro'])('are inserted, corrected and cancelled as %s', async (form) => {
    const all = changes(form, 'stays', 'labs', 'vitals');
    expect((await after(all.slice(0, 3))).values).toEqual(['lactate 14 at 2', 'lactate 9.1 at 3']);
    expect((await after(all.slice(0, -1))).values).toContain('heart_rate 88 at 1');
    const expected = { profile: { age: 76, ward: 'MICU' }, values: ['lactate 1.234 at 3.5', 'temperature 37.5 at 1'] };
    expect(await after(all)).toMatchObject(expected);
    // A connector that restarts repeats itself, and partitions are not in step.
    expect(await after([...all, ...all.slice(0, 3)])).toMatchObject(expected);
    expect(await after(all.filter(Boolean).reverse())).toMatchObject(expected);
  });

  it('are read without their schemas, but for a decimal whose scale is then unknown', async () => {
    expect(await after(changes('schemaless', 'stays', 'vitals'))).toMatchObject({
      profile: { age: 76 },
      values: ['temperature 37.5 at 1'],
    });
    await expect(after(changes('schemaless', 'labs'))).rejects.toThrow(/"wert".*decimal\.handling\.mode/);
  });

  it.each(['connect', 'schemaless', 'flattened', 'avro'])('say so if a delete has only its key, as %s', (form) =>
    expect(after(changes(form, 'keyed'))).rejects.toThrow('REPLICA IDENTITY FULL'),
  );

  it('are read from a file or an HTTP body too', async () => {
    const lines = changes('connect', 'stays', 'labs').filter(Boolean).join('\n');
    expect(await readMessage(Buffer.from(lines), options)).toMatchObject([{ observations: [{ value: 1.234 }] }]);
  });
});

it("gives the manual's example its corrected lactate, and no potassium", async () => {
  const mapped = await loadInputOptions({ mapping: 'docs/examples/lab-mapping.yaml' });
  const [stay] = await readMessage(readFileSync('docs/examples/lab-changes.jsonl'), mapped);
  expect(stay!.observations).toEqual([{ variable: 'lactate', hour: 2, value: 4.1 }]);
});

describe('a row with no id', () => {
  const row = { case_id: 's-1', variable: 'lactate', hour: 2, value: 14 };
  let time = 1e12;
  const change = (op: string, before: object | null, after: object | null) => ({ op, before, after, ts_ms: ++time });
  const moved = { ...row, hour: 3 };

  it.each<[string, object[], string[]]>([
    ['flattened and deleted', [row, { ...row, __deleted: 'true' }], []],
    ['flattened and updated', [row, { ...row, value: 1.4, __deleted: 'false' }], ['lactate 1.4 at 2']],
    ['updated with no old image', [row, change('u', null, { ...row, value: 1.4 })], ['lactate 1.4 at 2']],
    ['given another time', [change('c', null, row), change('u', row, moved)], ['lactate 14 at 3']],
    ['moved and moved back', [row, change('u', row, moved), change('u', moved, row)], ['lactate 14 at 2']],
    ['emptied', [row, change('u', row, { ...row, value: null })], []],
    ['filed under another stay', [row, change('u', row, { ...row, case_id: 's-2' })], []],
    ['deleted beside another', [row, { ...row, value: 2 }, change('d', row, null)], ['lactate 2 at 2']],
    ['deleted and written again', [row, change('d', row, null), change('c', null, row)], ['lactate 14 at 2']],
    ['wide and plain', [{ case_id: 's-1', hour: 1, heart_rate: 90 }], ['heart_rate 90 at 1']],
  ])('is %s', async (_, messages, values) => expect((await after(messages)).values).toEqual(values));

  it('ends its stay by a column for the discharge', async () => {
    const stay = { stay_id: 's-1', ward: 'MICU', __op: 'u' };
    const stateOf = async (discharged: unknown) =>
      (await readFragments(Buffer.from(JSON.stringify({ ...stay, discharged }))))[0]!.state;
    expect(await Promise.all([null, false, '2026-03-04'].map(stateOf))).toEqual([undefined, undefined, 'discharged']);
  });
});

it('names a truncation, and a tombstone that follows no delete', async () => {
  await expect(after([{ op: 't', source: {} }])).rejects.toThrow('truncated');
  await expect(after([changes('connect', 'labs')[0], null])).rejects.toThrow('tombstone');
});

it("takes text out of Connect's envelope", async () => {
  const wrapped = JSON.stringify({ schema: { type: 'string', optional: false }, payload: 'MSH|^~\\&|' });
  expect(String(await inputOf(openHost(), record(wrapped)))).toBe('MSH|^~\\&|');
});

describe("Confluent's framing", () => {
  it.each(['avro', 'reference', 'header', 'json'])('is read as %s', async (name) => {
    const [draft] = await readFragments((await inputOf(openHost(), framed(name)))!);
    expect(draft).toEqual({
      caseId: 'f-1',
      entries: [{ variable: 'lactate', value: 4.25, time: { ms: Date.UTC(2026, 2, 1, 8) } }],
    });
  });

  it.each([
    ['Protobuf', framed('protobuf'), /is Protobuf \(schema \d+\), which is not read/],
    ['an unknown schema', record(Buffer.of(0, 0, 0, 1, 0, 2)), /has no schemas\/ids\/256/],
    ['a cut message', record(framed('avro').value.subarray(0, 14)), /does not fit its schema/],
    ['an endless list', record(Buffer.of(...framed('avro').value.subarray(0, 9), 254, 255, 255, 255, 15)), /not fit/],
  ])('refuses %s', async (_, message, cause) => {
    const error = await inputOf(openHost(), message).catch((it) => it);
    expect([error instanceof InputError, error.message]).toEqual([true, expect.stringMatching(cause)]);
  });

  it('is named where no registry is set, and over HTTP', async () => {
    await expect(inputOf(openHost({}), framed('avro'))).rejects.toThrow('Set CONSILIUM_SCHEMA_REGISTRY_URL');
    await expect(readFragments(framed('json').value)).rejects.toThrow('Schema Registry framing');
    expect(await check(openHost({}))).toEqual([]);
  });

  it('blames the registry for its faults, follows no redirect, and asks once it is back', async () => {
    const host = openHost({
      CONSILIUM_SCHEMA_REGISTRY_URL: registry.url,
      CONSILIUM_SCHEMA_REGISTRY_USERNAME: 'u',
      CONSILIUM_SCHEMA_REGISTRY_PASSWORD: 'p',
    });
    registry.requests.length = 0;
    for (registry.fault of [503, 401, 404, 302, 200])
      await expect(inputOf(host, framed('avro'))).rejects.toThrow(UsageError);
    expect(await check(host)).toMatchObject([{ ok: false }]);
    registry.fault = 0;
    await Promise.all([1, 2, 3].map(() => inputOf(host, framed('avro'))));
    expect(registry.requests.map(({ headers }) => headers.authorization)).toEqual(Array(7).fill('Basic dTpw'));
    expect(await check(host)).toMatchObject([{ ok: true }]);
  });
});
