import fc from 'fast-check';
import { readInput, valuesOf } from '#test/read-input';
import { stays, WRITERS } from '#test/stay-formats';
import { clinicalCaseSchema, findVariable } from './pure';

const numRuns = Number(process.env.FUZZ_RUNS ?? 40);
const [stay] = fc.sample(stays(5), { numRuns: 1, seed: 1 });
const fileOf = async (format: string) => Buffer.from(Object.values(await WRITERS[format]!(stay!))[0]!);

const HAZARDS = [
  '"',
  ',',
  '\n',
  '\r',
  '\0',
  '|',
  '^',
  '\\',
  '{',
  '}',
  '[',
  ']',
  'null',
  '-',
  '1e999',
  '__proto__',
  'é',
  '/',
  '9999999999',
];
const edits = fc.array(
  fc.tuple(fc.nat(), fc.nat(12), fc.oneof(fc.constantFrom(...HAZARDS), fc.uint8Array({ maxLength: 4 }))),
  { minLength: 1, maxLength: 4 },
);

async function expectSoundOutcome(content: Buffer | object) {
  const { cases, rejected } = await readInput(content);
  expect(cases.length + rejected.length).toBeGreaterThan(0);
  for (const { place, cause } of rejected)
    expect([place, cause]).toEqual([expect.stringContaining('standard input'), expect.stringMatching(/\w/)]);
  for (const read of cases) {
    expect(clinicalCaseSchema.parse(read)).toEqual(read);
    for (const { variable, value } of read.observations) {
      const [low, high] = findVariable(variable)!.possible;
      expect(value >= low && value <= high).toBe(true);
    }
  }
}

it.each(Object.keys(WRITERS))('gives sound cases or clear rejections for damaged %s', async (format) => {
  const file = await fileOf(format);
  const property = fc.asyncProperty(edits, async (changes) => {
    const damaged = changes.reduce((bytes, [at, removed, inserted]) => {
      const start = (at * 7919) % bytes.length;
      // Binary formats keep their length, or only their last bytes would ever be tested.
      const end = start + (/xlsx|MEDS/.test(format) ? Buffer.from(inserted).length : removed);
      return Buffer.concat([bytes.subarray(0, start), Buffer.from(inserted), bytes.subarray(end)]);
    }, file);
    await expectSoundOutcome(damaged);
  });
  // Each Parquet file starts a thread.
  await fc.assert(property, { numRuns: format === 'MEDS' ? Math.ceil(numRuns / 8) : numRuns });
});

it.each(['native', 'FHIR Bundle'])('survives any JSON value at any place in %s', async (format) => {
  const text = (await fileOf(format)).toString();
  const property = fc.asyncProperty(fc.nat(), fc.jsonValue({ maxDepth: 2 }), async (at, replacement) => {
    const document = JSON.parse(text);
    const slots: [any, string][] = [];
    const visit = (node: any) =>
      Object.keys(node).forEach((key) => slots.push([node, key]) && typeof node[key] === 'object' && visit(node[key]));
    visit(document);
    const [parent, key] = slots[at % slots.length]!;
    parent[key] = replacement;
    await expectSoundOutcome(document);
  });
  await fc.assert(property, { numRuns });
});

it.each(['physionet', 'long CSV', 'wide TSV'])(
  'reports a line of junk in %s, and reads the rest as before',
  async (format) => {
    const lines = (await fileOf(format)).toString().split('\n');
    const clean = await readInput(lines.join('\n'));
    const junk = fc.stringMatching(/^[g-z"',;|\t ]{0,20}[!?]$/);
    const property = fc.asyncProperty(fc.integer({ min: 3, max: lines.length - 1 }), junk, async (at, line) => {
      const { cases, rejected } = await readInput(lines.toSpliced(at, 0, line).join('\n'));
      expect(cases.map(valuesOf)).toEqual(clean.cases.map(valuesOf));
      expect([...cases[0]!.warnings, ...rejected.map(({ cause, place }) => `${cause} ${place}`)].join()).toMatch(
        new RegExp(`(line |:)${at + 1}\\b`),
      );
    });
    await fc.assert(property, { numRuns });
  },
);
