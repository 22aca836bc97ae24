import { bundleOf, isoAt, pulse } from '#test/feed-messages';
import { readInput, readOne } from '#test/read-input';
import { clinicalCaseSchema } from './pure/case';

const fhir = (encounter: string, patient: string, ...more: object[]) =>
  bundleOf(
    ...more,
    {
      ...{ resourceType: 'Encounter', id: encounter, type: [{ text: 'ICU' }], period: { start: isoAt(0) } },
      subject: { reference: `Patient/${patient}` },
    },
    {
      ...{ resourceType: 'Observation', effectiveDateTime: isoAt(1), valueQuantity: { value: 80 } },
      ...{ subject: { reference: `Patient/${patient}` }, encounter: { reference: `Encounter/${encounter}` } },
      code: { coding: [{ system: 'http://loinc.org', code: '8867-4' }] },
    },
  );

describe.each<[string, (caseId: string, patientId: string) => string | object]>([
  ['JSON', (caseId, patientId) => ({ caseId, patientId, observations: [{ variable: 'HR', hour: 1, value: 80 }] })],
  ['a table', (caseId, patientId) => `case_id,patient_id,hour,HR\n${caseId},${patientId},1,80`],
  ['HL7', (visit, patient) => pulse(1, 80, { visit, patient })],
  ['FHIR', fhir],
])('in %s', (_format, write) => {
  it('ids of 256 characters stay whole', async () => {
    const [caseId, patientId] = ['c'.repeat(256), 'p'.repeat(256)];
    expect(clinicalCaseSchema.parse(await readOne(write(caseId, patientId)))).toMatchObject({ caseId, patientId });
  });

  it.each([
    ['case', 'c'.repeat(257), 'p'],
    ['patient', 'c', 'p'.repeat(257)],
  ])('a longer %s id is refused', async (name, caseId, patientId) => {
    expect(await readInput(write(caseId, patientId))).toMatchObject({
      cases: [],
      rejected: [{ cause: `The ${name} id has more than 256 characters` }],
    });
  });
});

it('keeps apart two patients whose further identifiers differ only in their ends', async () => {
  const entry = ['a', 'b'].flatMap((id) => {
    const identifier = [{ system: 'urn:tokens', value: 'x'.repeat(300) + id }];
    return fhir(`stay-${id}`, id, { resourceType: 'Patient', id, identifier }).entry;
  });
  const { cases } = await readInput({ resourceType: 'Bundle', entry });
  expect(cases.map(({ patientIdentifiers }) => patientIdentifiers.length)).toEqual([2, 2]);
});

it('keeps apart two results whose ids differ only in their ends', async () => {
  const observations = [1, 2].map((hour) => ({ variable: 'HR', hour, value: 80, id: 'x'.repeat(300) + hour }));
  observations.push({ ...observations[1], value: 90, status: 'corrected' } as never);
  expect((await readOne({ caseId: 'a', observations })).observations.map(({ value }) => value)).toEqual([80, 90]);
});
