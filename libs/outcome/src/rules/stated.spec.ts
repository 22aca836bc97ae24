import { readStatedOutcomes } from './stated';

const read = (outcome: object) => readStatedOutcomes(Buffer.from(JSON.stringify(outcome)));

describe('an outcome that has every field, as in Avro', () => {
  const unset = { caseId: 'a-17', died: null, withdrawn: null, at: null, patientId: null };

  it.each([
    [{ died: false }, { died: false }],
    [{ died: true, withdrawn: false }, { died: true }],
    [{ withdrawn: true }, { withdrawn: true }],
  ])('reads %j', (stated, expected) => {
    expect(read({ ...unset, ...stated })).toEqual([{ caseId: 'a-17', ...expected }]);
  });

  it('never takes a null for survival', () => {
    expect(() => read(unset)).toThrow('died: must be true or false');
  });
});
