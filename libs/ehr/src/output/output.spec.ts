import { Fhir } from 'fhir';
import { bundleOf, pulse } from '#test/feed-messages';
import { readMessage } from '../read';
import { csvLine, RESULT_CSV_HEADER, resultCsvLine } from './csv';
import { resultToFhir } from './fhir';

const result = {
  ...{
    caseId: '=a 17',
    deliberationId: 'd1',
    status: 'completed',
    risk: 0.31,
    riskSource: 'experts+report',
    asOfHour: 47.6,
  },
  ...{ bundle: 'b1', panel: 'rules', experts: { adacare: 0.27, retain: 0.3 }, departments: ['renal', 'hepatic'] },
  ...{ tokens: { prompt: 5, completion: 2 }, report: 'Line one,\n"two"', warnings: ['', 'w'] },
};
const context = { recordedAt: '2024-03-01T10:00:00.000Z' };

describe('CSV', () => {
  it('keeps text from running as a formula, and numbers as numbers', () => {
    expect(csvLine(['=1+1', '+1', '-x', '@a', ' =b', '\tc', 'x;=y', '\x1b=z', -1.5, true, undefined])).toBe(
      `'=1+1,'+1,'-x,'@a,' =b,"'\tc","x;=y",'=z,-1.5,true,`,
    );
  });

  it('writes a result under its header', () => {
    expect(RESULT_CSV_HEADER.split(',')).toHaveLength(26);
    expect(resultCsvLine(result)).toBe(
      `'=a 17,d1,completed,0.31,experts+report,47.6,b1,rules,,,adacare=0.27 | retain=0.3,renal | hepatic,,5,2, | w,,"Line one,\n""two""",,,,,,,,`,
    );
  });

  it('ends with what stands beside the risk', () => {
    const beside = { fromHour: 0, unreadHours: 72, reliability: 'limited', urgency: 'now', support: ['dopamine'] };
    const critical = [{ variable: 'potassium', value: 9, hour: 47 }];
    expect(resultCsvLine({ ...beside, critical, sofa: { total: 4, parts: {}, missing: ['liver', 'cns'] } })).toBe(
      `${','.repeat(18)}0,72,limited,now,potassium=9@47,dopamine,4,liver | cns`,
    );
  });
});

describe('FHIR', () => {
  const validator = new Fhir();
  const errors = (resource) =>
    validator
      .validate(resource, { errorOnUnexpected: true })
      .messages.filter(({ severity }) => /error|fatal/.test(String(severity)));

  it.each([
    ['a result', result, context],
    ['a result with ids', result, { ...context, patientId: 'p1', encounterId: 'not an id!' }],
    ['an insufficient result', { ...result, reliability: 'insufficient', unreadHours: 3 }, context],
    ['a rejection', { caseId: 'a', status: 'rejected', error: 'no observations' }, context],
  ])('writes %s that an independent R4 validator accepts', (_name, written, given) => {
    const bundle: any = resultToFhir(written, given);
    for (const resource of [bundle, ...bundle.entry.map((entry) => entry.resource)])
      expect(errors(resource)).toEqual([]);
  });

  it('is checked by a validator that can fail', () => {
    const { subject, ...assessment } = (resultToFhir(result, context) as any).entry[0].resource;
    expect(errors(assessment)).not.toEqual([]);
    expect(errors({ ...assessment, subject, status: 'done' })).not.toEqual([]);
  });

  it('does not pass off earlier hours as the present, nor too little data as a probability', () => {
    const assessmentOf = (fields) => (resultToFhir({ ...result, ...fields }, context) as any).entry[0].resource;
    expect(assessmentOf({ unreadHours: 0 })).toMatchObject({ status: 'final', occurrenceDateTime: context.recordedAt });
    const past = assessmentOf({ fromHour: 10, unreadHours: 72 });
    expect([past.status, past.occurrenceDateTime]).toEqual(['preliminary', undefined]);
    expect(past.prediction[0].rationale).toMatch(/hours 10 to 47.6.*72 later hours were not read/);
    const thin = assessmentOf({ reliability: 'insufficient' });
    expect([thin.prediction, thin.note[0].text]).toEqual([undefined, expect.stringContaining('data are insufficient')]);
  });

  const observed = (subject, encounter) => ({
    ...{ resourceType: 'Observation', status: 'final', subject, encounter, effectiveDateTime: context.recordedAt },
    ...{ code: { coding: [{ system: 'http://loinc.org', code: '8867-4' }] }, valueQuantity: { value: 80 } },
  });
  const byId = observed({ reference: 'Patient/p' }, { reference: 'Encounter/v' });
  const byNumber = observed({ identifier: { system: 'urn:oid:1', value: 'p' } }, { identifier: { value: 'v' } });

  it.each([
    ['FHIR ids', JSON.stringify(bundleOf(byId)), [{ reference: 'Patient/p' }, { reference: 'Encounter/v' }]],
    ['FHIR identifiers', JSON.stringify(bundleOf(byNumber)), [{ system: 'urn:oid:1', value: 'p' }, { value: 'v' }]],
    ['HL7 numbers', pulse(1, 80), [{ value: 'p' }, { value: 'v' }]],
  ])('gives a percentage, and refers to %s as what they are', async (_name, sent, expected) => {
    const [stay] = await readMessage(Buffer.from(sent));
    const { resource } = (resultToFhir(result, { ...context, ...stay, scale: 'percent' }) as any).entry[0];
    expect([resource.subject, resource.encounter].map((it) => it.identifier ?? it)).toEqual(expected);
    expect(resource.prediction).toMatchObject([
      { probabilityDecimal: 31, rationale: expect.stringContaining('is 31%') },
    ]);
    expect(errors(resource)).toEqual([]);
  });

  it('states the risk with its scale, and ties the Provenance to it', () => {
    const [assessment, provenance] = (resultToFhir(result, { ...context, patientId: 'p1' }) as any).entry;
    expect(assessment.resource).toMatchObject({
      subject: { reference: 'Patient/p1' },
      prediction: [{ probabilityDecimal: 0.31, rationale: expect.stringContaining('from 0 to 1') }],
    });
    expect(provenance.resource.target[0].reference).toBe(assessment.fullUrl);
  });
});
