import fc from 'fast-check';
import { readFolder, readInput, remarksOf } from '#test/read-input';
import { stays, WRITERS } from '#test/stay-formats';
import { compareObservations } from './pure';

it.each(Object.entries(WRITERS))('reads a stay written as %s to the same case', async (_format, write) => {
  const property = fc.asyncProperty(stays(), async (stay) => {
    const { cases, rejected } = await readFolder(await write(stay));
    expect(rejected).toEqual([]);
    expect(cases).toHaveLength(1);
    const observations = stay.values.map(({ variable, minute, value }) => ({
      variable,
      value,
      hour: Number((minute / 60).toFixed(6)),
    }));
    expect(cases[0]?.observations).toEqual(observations.sort(compareObservations));
    expect(cases[0]?.profile).toMatchObject({ age: stay.age, sex: stay.sex });
    expect(remarksOf(cases[0])).toEqual([]);
    expect((await readInput(cases[0]!)).cases).toEqual(cases);
  });
  await fc.assert(property, { numRuns: 8 });
});
