import fc from 'fast-check';
import { HOUR_MS, VARIABLES } from '#ehr/pure';
import { latestWord } from './bulletin';
import { contradicts, matchChart } from './cds/match';
import { chartOf } from './cds/protocol';
import { waitAfter } from './courier';
import { requireSuccess } from './http';
import { isWanted } from './webhook';
import { riskLines, summaryOf } from './wording';

const NOW = Date.UTC(2026, 2, 10);
const potassium = [{ variable: 'potassium', value: 9, hour: 30 }];
const assessed = (hoursAgo, fields = {}): any => ({
  dataAt: NOW - hoursAgo * HOUR_MS,
  result: { status: 'completed', risk: 0.85, riskBand: 'high', asOfHour: 24, trigger: 'hour', critical: [], ...fields },
});
const fed = (hoursAgo, fields = {}): any => ({
  ...{ hour: 44, risk: 0.2, riskBand: 'medium', reliability: 'ok', critical: [], urgency: 'routine', ...fields },
  lastMessageAt: new Date(NOW).toISOString(),
  measuredAt: new Date(NOW - hoursAgo * HOUR_MS).toISOString(),
});
const bulletin = (parts): any => ({ ...parts, ...latestWord(parts, 2, NOW) });

it.each([
  ['Risk of death 85% (high). Data 30 min old.', { current: assessed(20), stay: fed(0.5) }],
  ['Risk of death 85% (high). Old: data from 20 h ago.', { current: assessed(20), stay: fed(3) }],
  ['Risk of death 85% (high). Old: data from 30 h ago.', { current: assessed(30), stay: fed(0) }],
  ['Risk of death 85% (high). Old: data from 3 h ago.', { current: assessed(3) }],
  ['Provisional risk of death 20% (medium). Data 0 min old.', { stay: fed(-500) }],
  ['No risk: insufficient data. Data 0 min old.', { current: assessed(0, { reliability: 'insufficient' }) }],
  ['No risk yet. Data 0 min old.', { stay: fed(0, { hour: undefined, risk: undefined, reliability: 'insufficient' }) }],
  ['No risk: the assessment failed. Data 0 min old.', { current: assessed(0, { status: 'failed', risk: undefined }) }],
  ['Risk of death 85% (high). Data 0 min old.', { current: assessed(1, { critical: potassium }), stay: fed(0) }],
  [
    'Critical: Potassium 9 mmol/L. Risk of death 85% (high). Data 0 min old.',
    { current: assessed(1), stay: fed(0, { critical: potassium }) },
  ],
  [
    'Critical earlier: Potassium 9 mmol/L. Risk of death 85% (high). Old: data from 3 days ago.',
    { current: assessed(72, { critical: potassium, unreadHours: 72 }) },
  ],
])('sums up: %s', (summary, parts) => expect(summaryOf(bulletin(parts))).toBe(summary));

it("sets the experts' later risk beside the result's", () => {
  expect(riskLines(bulletin({ current: assessed(20), stay: fed(0) }))).toEqual([
    'Risk of death in hospital: 85% (high).',
    'It rests on values up to hour 24 in the ICU, from 20 h ago.',
    'At hour 44 the models give 20% (medium).',
  ]);
});

it('keeps a summary under 140 characters, and counts the critical values that it leaves out', () => {
  const value = fc.record({ variable: fc.constantFrom(...VARIABLES.map(({ name }) => name)), value: fc.nat(9999) });
  const property = fc.property(fc.array(value, { minLength: 1, maxLength: 12 }), (critical) => {
    const summary = summaryOf(bulletin({ stay: fed(3, { critical }) }));
    expect(summary.length).toBeLessThan(140);
    expect(summary).toMatch(critical.length > 8 ? /^Critical: .* and \d+ more\. Provisional/ : /^Critical: /);
  });
  fc.assert(property, { seed: 19 });
});

it.each([
  [{}, { status: 'failed' }, true],
  [{ fromBand: 'medium' }, { riskBand: 'high' }, true],
  [{ fromBand: 'medium' }, { riskBand: 'low', urgency: 'soon' }, false],
  [{ fromBand: 'medium' }, { riskBand: 'high', reliability: 'insufficient' }, false],
  [{ fromBand: 'high' }, { riskBand: 'low', urgency: 'now' }, true],
  [{ fromUrgency: 'soon' }, { riskBand: 'high', urgency: 'routine' }, false],
  [{ fromUrgency: 'soon', fromBand: 'high' }, { riskBand: 'low', urgency: 'soon' }, true],
])('filters by %j a result of %j: %s', (settings: any, result: any, wanted) => {
  expect(isWanted(result, settings)).toBe(wanted);
});

it('waits longer each time up to a minute, or as long as it is asked to up to an hour', () => {
  expect(waitAfter(3)).toBeGreaterThan(waitAfter(2));
  for (const attempts of [10, 5000]) expect(Math.abs(waitAfter(attempts) - 52_500)).toBeLessThanOrEqual(7500);
  expect([waitAfter(0, 90_000), waitAfter(0, 1e12)]).toEqual([90_000, 3_600_000]);
  const answer = { status: 429, headers: new Headers({ 'retry-after': '90' }), text: '' };
  expect(() => requireSuccess(answer, 'it')).toThrow(
    expect.objectContaining({ more: { isFinal: false, waitMs: 90_000 } }),
  );
});

describe("a chart's patient", () => {
  const ofKind = (code) => ({ type: { coding: [{ system: 'http://terminology.hl7.org/CodeSystem/v2-0203', code }] } });
  function found(known: string[], identifier: object[], id = 'f1') {
    const identifiers = known.map((token) => ({ authority: token.split('|')[0]!, value: token.split('|')[1]! }));
    const prefetch = { patient: { resourceType: 'Patient', id, identifier } };
    const chart = chartOf({ hook: 'patient-view', context: { patientId: 'f1' }, prefetch });
    return matchChart(chart.ids, [{ identifiers }], { EAST: 'urn:oid:1' }).patients.length > 0;
  }

  it.each([
    ['its id', true, ['|f1'], []],
    ['its id, beside a record number', true, ['|f1'], [{ value: '7', ...ofKind('MR') }]],
    ['its id, which is its record number too', true, ['NORTH|f1'], [{ value: 'f1', ...ofKind('MR') }]],
    ["its id, which equals somebody's record number", false, ['NORTH|f1'], [{ value: '7', ...ofKind('MR') }]],
    ['a number whose authorities cannot be compared', true, ['NORTH|7'], [{ system: 'http://h/mrn', value: '7' }]],
    ['one registry under an OID and a URL', true, ['urn:oid:2|7'], [{ system: 'http://h/mrn', value: '7' }]],
    ['a malformed identifier beside a good one', true, ['|7'], [{ value: 5 }, null, { value: '7' }]],
    ['a number of another OID', false, ['NORTH|7', 'urn:oid:2|7'], [{ system: 'urn:oid:3', value: '7' }]],
    ['a number of another system than the one set', false, ['EAST|7'], [{ system: 'http://h/mrn', value: '7' }]],
    ["an insurer's number that equals a record number", false, ['NORTH|7'], [{ value: '7', ...ofKind('MB') }]],
    ["a record number that equals an insurer's", false, ['NORTH#MB|7'], [{ value: '7', ...ofKind('MR') }]],
    ['its id, where a shared registry disagrees', false, ['|f1', 'EAST|8'], [{ system: 'urn:oid:1', value: '7' }]],
    ["its id, which is another authority's number", false, ['EAST|f1'], [{ system: 'urn:oid:3', value: 'f1' }]],
  ])('is found by %s: %s', (_name, isFound, known, identifier: any) => expect(found(known, identifier)).toBe(isFound));

  it.each([
    [{}, false],
    [{ sex: 'female' }, true],
    [{ sex: 'male', birthDate: '1950-03-01', age: 20 }, false],
    [{ birthDate: '1950-04-01' }, true],
    [{ age: 75 }, false],
    [{ age: 60 }, true],
  ])('who is male and was born in March 1950 is contradicted by %j: %s', (record, isContradicted) => {
    expect(contradicts({ sex: 'male', birthDate: '1950-03' }, { ...record, year: 2026 })).toBe(isContradicted);
  });

  it('is not found through a prefetched Patient who is somebody else', () => {
    expect(found(['|7'], [{ value: '7' }], 'f2')).toBe(false);
  });
});
