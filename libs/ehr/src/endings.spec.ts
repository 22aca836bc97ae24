import { readFragments, readMessage } from '#ehr';
import { bundleOf, hl7At, isoAt, message, pulse, segment } from '#test/feed-messages';

const bytesOf = (sent: string | object) => Buffer.from(typeof sent === 'string' ? sent : JSON.stringify(sent));

/** What a whole input says of its one case, as `basis died`. */
async function said(sent: string | object) {
  const endings = new Map();
  const [stay] = await readMessage(bytesOf(sent), { endings });
  return (endings.get(stay) ?? []).flatMap(({ basis, died }) => (died === undefined ? [] : `${basis} ${died}`));
}

const adt = (event: string, hour: number, pv1 = {}, pid = {}) =>
  [
    `MSH|^~\\&|APP|H|||${hl7At(hour)}||ADT^${event}|1|P|2.6`,
    segment('PID', { 3: 'p', ...pid }),
    segment('PV1', { 19: 'v', ...pv1 }),
    '',
  ].join('\r');
const stayed = message('ADT^A01', 0, { ward: 'MICU' }) + pulse(1, 80);

describe('HL7', () => {
  it.each([
    ...['20', '25', '40', '41', '42', 'EXP', 'X^Expired at home'].map((code) => [code, ['disposition true']]),
    ...['01', '1', '03', '07', '21', '50', '51', 'X^Hospice'].map((code) => [code, ['disposition false']]),
    ...['', '09', '30', 'WARD'].map((code) => [code, []]),
  ])('reads the disposition %j', async (code, expected) => {
    expect(await said(stayed + adt('A03', 60, { 36: code }))).toEqual(expected);
  });

  it.each([
    ['a transfer out of the ICU', adt('A02', 60, { 3: 'WARD', 36: '01' }, { 30: 'N' }), []],
    ['a planned destination', adt('A08', 60, { 36: '01' }), []],
    ['a discharge with no death indicated', adt('A03', 60, {}, { 30: 'N' }), ['disposition false']],
    ['21 with a death', adt('A03', 60, { 36: '21' }, { 30: 'Y' }), ['disposition true', 'indicator true']],
    ['a death during the stay', adt('A08', 60, {}, { 29: hl7At(59) }), ['indicator true']],
    ['a death at the discharge', adt('A03', 60, {}, { 30: 'Y' }), ['indicator true']],
    ['a death months later', adt('A03', 60) + adt('A08', 4000, {}, { 29: hl7At(3900), 30: 'Y' }), ['indicator false']],
    ['a discharge that came after its cancellation', adt('A13', 61) + adt('A03', 60, { 36: '20' }), []],
    ['an undated death months later', adt('A03', 60) + adt('A08', 4000, {}, { 30: 'Y' }), []],
  ])('reads %s', async (_, sent, expected) => {
    expect(await said(stayed + sent)).toEqual(expected);
  });

  it('leaves no trace of the outcome in a case or a fragment', async () => {
    const [died, lived] = [adt('A03', 60, { 36: '20' }, { 29: hl7At(60), 30: 'Y' }), adt('A03', 60, { 36: '01' })];
    expect(await readMessage(bytesOf(stayed + died))).toEqual(await readMessage(bytesOf(stayed + lived)));
    expect(await readFragments(bytesOf(died))).toEqual(await readFragments(bytesOf(lived)));
  });
});

describe('FHIR', () => {
  const subject = { reference: 'Patient/p' };
  const leaving = (code: string) => ({ hospitalization: { dischargeDisposition: { coding: [{ code }] } } });
  const encounter = (id: string, end: number, more = {}) => ({
    ...{ resourceType: 'Encounter', id, subject, status: 'finished' },
    ...{ period: { start: isoAt(0), end: isoAt(end) }, ...more },
  });
  const icu = (more = {}) =>
    encounter('icu', 60, { type: [{ text: 'ICU' }], partOf: { reference: 'Encounter/h' }, ...more });
  const died = (hour: number) => ({ resourceType: 'Patient', id: 'p', deceasedDateTime: isoAt(hour) });
  const value = {
    ...{ resourceType: 'Observation', status: 'final', subject, effectiveDateTime: isoAt(1) },
    ...{ code: { coding: [{ system: 'http://loinc.org', code: '8867-4' }] }, valueQuantity: { value: 80 } },
  };

  it.each([
    ['a death', [encounter('e', 60, leaving('exp'))], ['disposition true']],
    ['hospice', [encounter('e', 60, leaving('hosp'))], ['disposition false']],
    ['R5', [encounter('e', 60, { admission: leaving('exp').hospitalization })], ['disposition true']],
    ['a plan', [encounter('e', 60, { ...leaving('home'), status: 'in-progress' })], []],
    ['leaving the ICU', [icu(leaving('other-hcf'))], []],
    ['a death on the ward afterwards', [icu(), encounter('h', 200, leaving('exp'))], ['disposition true']],
    ['a death within the hospital stay', [icu(), encounter('h', 200), died(200)], ['indicator true']],
    ['a death after it', [icu(), encounter('h', 200), died(900)], ['indicator false']],
    ['a death after the ICU, who knows where', [icu(), died(900)], []],
    [
      'an undated death in an export',
      [encounter('e', 60), { ...died(0), deceasedDateTime: undefined, deceasedBoolean: true }],
      [],
    ],
  ])('reads %s', async (_, resources, expected) => {
    expect(await said(bundleOf(...resources, value))).toEqual(expected);
  });
});
