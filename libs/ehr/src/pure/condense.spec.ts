import fc from 'fast-check';
import { CATALOGUE } from './case-rules';
import { condensed } from './condense';
import { Tally } from './notes';

const pressures = (values: number[], step = 1) =>
  values.map((value, index) => ({ variable: 'mean_bp', hour: (index * step) / 60, value }));
const read = (placed, end = 48) => condensed(placed, end, CATALOGUE, new Tally());
const hourOf = (valueAt: (minute: number) => number) => pressures(Array.from({ length: 60 }, (_, it) => valueAt(it)));

it('reads a steady hour as four medians, in which an artefact has no part', () => {
  expect(read(hourOf((minute) => (minute % 7 === 0 ? 5 : 80))).map(({ value }) => value)).toEqual([80, 80, 80, 80]);
});

it("leaves the window's end, and what is charted every three minutes, as they are", () => {
  const [dense, sparse] = [hourOf(() => 80), pressures(Array(20).fill(80), 3)];
  expect([read(dense, 1.3), read(sparse)]).toEqual([dense, sparse]);
});

it('keeps an extreme of five minutes, and two readings of one that lasts ten', () => {
  const property = fc.property(fc.nat(50), fc.constantFrom(5, 10), (start, length) => {
    const kept = read(hourOf((minute) => (minute >= start && minute < start + length ? 40 : 80)));
    expect(kept.filter(({ value }) => value === 40).length).toBeGreaterThanOrEqual(length / 5);
  });
  fc.assert(property, { seed: 1 });
});

it('gives the same in any order, with repeats, and when it is done twice', () => {
  const values = fc.array(fc.integer({ min: 40, max: 120 }), { minLength: 90, maxLength: 150 });
  const sorted = (placed) => placed.toSorted((a, b) => a.hour - b.hour);
  const property = fc.property(values, (levels) => {
    const placed = pressures(levels);
    const once = sorted(read(placed));
    expect(sorted(read([...placed.toReversed(), ...placed.slice(0, 9)]))).toEqual(once);
    expect(sorted(read(once))).toEqual(once);
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});
