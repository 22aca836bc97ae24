import { OutcomeFinder } from './outcome-finder';

const KNOWN = '2026-03-10T00:00:00Z';
const [BEFORE, AFTER] = ['2026-03-01T00:00:00Z', '2026-04-01T00:00:00Z'];

const row = (caseId: string, fields: object, authority = ''): any => ({
  ...{ caseId, patientId: 'p', encounterId: null, identifiers: [{ value: 'p', authority }], fields },
});
const outcome = (caseId: string, died: boolean) =>
  row(caseId, { basis: 'stated', died, knownAt: Date.parse(KNOWN), changedAt: Date.parse(KNOWN) });
const stay = (caseId: string, admittedAt?: string, authority?: string) => [
  row(caseId, { profile: { admittedAt } }, authority),
];

function found(outcomes: any[], stays: any[][]) {
  const finder = new OutcomeFinder(outcomes, stays);
  return { died: stays.map((each) => finder.find(each)?.died), waiting: finder.unclaimed.size };
}

describe("a label that waits under its patient's id", () => {
  it.each([
    ['goes to their only stay', [stay('a', BEFORE)], [true], 0],
    ['goes to a stay with no time of admission', [stay('a')], [true], 0],
    ['does not go to a readmission', [stay('b', AFTER)], [undefined], 1],
    ['goes to the stay before a readmission', [stay('a', BEFORE), stay('b', AFTER)], [true, undefined], 0],
    ['goes to neither of two that it could mean', [stay('a', BEFORE), stay('b')], [undefined, undefined], 1],
    [
      'goes to neither of two patients with that id',
      [stay('a', BEFORE, 'N'), stay('b', BEFORE, 'S')],
      [undefined, undefined],
      1,
    ],
    ['stays with a case that has that id', [stay('p', AFTER), stay('a', BEFORE)], [true, undefined], 0],
  ])('%s', (_, stays, died, waiting) => {
    expect(found([outcome('p', true)], stays)).toEqual({ died, waiting });
  });

  it("gives way to the case's own outcome, and then waits no longer", () => {
    expect(found([outcome('p', true), outcome('a', false)], [stay('a')])).toEqual({ died: [false], waiting: 0 });
  });
});
