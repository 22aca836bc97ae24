import { join } from 'node:path';
import { readLabels, readOutcomes } from '#ehr';
import { type Files, inFolder } from '#test/read-input';
import { csv, mimicIv } from '#test/research-sets';
import { type CohortSource, labelledStays, noLeftovers } from './cohort';

const cohortOf = (source: Partial<CohortSource>, changes?: Files) =>
  inFolder(mimicIv(changes), async (folder) => {
    const [stays, leftovers, paths] = [[] as string[], noLeftovers(), [folder]];
    const whole = { paths, labels: await readOutcomes(paths), input: {}, ...source };
    for await (const { stay, died } of labelledStays(whole, leftovers)) stays.push(`${stay.caseId}=${Number(died)}`);
    return { stays, ...leftovers };
  });

it("takes a research set's stays that outlast the window, and counts the rest", async () => {
  expect(await cohortOf({})).toMatchObject({ stays: ['101=0', '201=1'], short: 1 });
  expect(await cohortOf({ allStays: true })).toMatchObject({ stays: ['101=0', '102=0', '201=1'], short: 0 });
});

it('ends a stay at a death, and does not call a short one rejected', async () => {
  const charted = csv(
    'stay_id,charttime,itemid,value',
    '101,@50,220045,80',
    '102,@9001,220045,80',
    '201,@50,220045,80',
  );
  const cohort = await cohortOf({ input: { atHour: 59.5 } }, { 'icu/chartevents.csv': charted });
  expect(cohort).toMatchObject({ stays: ['101=0'], short: 2, rejected: [] });
});

it('leaves children out', async () => {
  const patients = csv('subject_id,gender,anchor_age,anchor_year', '1,F,0,2150', '2,M,18,2150');
  expect(await cohortOf({}, { 'hosp/patients.csv': patients })).toMatchObject({ stays: ['201=1'], children: 1 });
});

describe('at an hour of the stay', () => {
  const hours = { long: [1, 50, 80], 'until-71': [1, 71], 'until-60': [1, 60], 'first-day': [1, 9], silent: [1, 200] };
  const rows = Object.entries(hours).flatMap(([id, each]) => each.map((hour) => `${id},${hour},80`));
  const stillThere = (labels: string[], atHour?: number) =>
    inFolder({ 'a.csv': csv('case_id,hour,heart_rate', ...rows), 'labels.csv': csv(...labels) }, async (folder) => {
      const [stays, leftovers] = [[] as string[], noLeftovers()];
      const source = { paths: [join(folder, 'a.csv')], labels: await readLabels(join(folder, 'labels.csv')) };
      for await (const { stay } of labelledStays({ ...source, input: { atHour } }, leftovers)) stays.push(stay.caseId);
      return { stays, short: leftovers.short, rejected: leftovers.rejected.length };
    });

  it('takes those whose records reach it', async () => {
    const labels = ['case_id,died', ...Object.keys(hours).map((id) => `${id},0`)];
    expect(await stillThere(labels, 72)).toEqual({ stays: ['long', 'until-71'], short: 2, rejected: 1 });
  });

  it("believes the label file's icu_hours over the record, and only when an hour is asked for", async () => {
    const lengths = ['long,0,80', 'until-71,1,71.5', 'until-60,0,72', 'first-day,1,9', 'silent,0,20'];
    const labels = ['case_id,died,icu_hours', ...lengths];
    expect(await stillThere(labels, 72)).toEqual({ stays: ['long', 'until-60'], short: 3, rejected: 0 });
    expect((await stillThere(labels)).stays).toHaveLength(5);
  });
});
