import { join } from 'node:path';
import { UsageError } from '#engine';
import { inFolder } from '#test/read-input';
import { parquet, xlsx } from '#test/stay-formats';
import { readLabels } from './labels';

const read = (content) => inFolder({ labels: content }, (folder) => readLabels(join(folder, 'labels')));

it.each([
  ['CSV', () => 'case_id,label\n1,1\n2,0\n'],
  [
    'a title, semicolons and words',
    () => '\uFEFFOutcomes 2024\r\n\r\nCase ID;In-hospital death\r\n1.0;YES\r\n2;no\r\n',
  ],
  ['no header', () => '1\t1\n2\t0\n'],
  ['JSON Lines', () => '{"caseId":1,"died":true}\n{"caseId":"2","died":false}\n'],
  ['a JSON object', () => '{"1": 1, "2": 0}'],
  [
    'a workbook',
    () =>
      xlsx({
        Sheet: [
          ['stay_id', 'hospital_expire_flag'],
          [1, 1],
          [2, 0],
        ],
      }),
  ],
])('reads labels from %s', async (_name, content) => {
  const labels = await read(await content());
  expect(['1', '2', '3'].map((caseId) => labels.find({ caseId }))).toEqual([
    { died: true },
    { died: false },
    undefined,
  ]);
});

it("reads PhysioNet's other outcomes, and a benchmark's list file", async () => {
  const physionet = await read('RecordID,SAPS-I,SOFA,Length_of_stay,Survival,In-hospital_death\n7,6,-1,5,30,0\n');
  expect(physionet.find({ caseId: '7' })).toEqual({ died: false, sapsI: 6, lengthOfStayDays: 5, survivalDays: 30 });
  expect((await read('stay,y_true\n5_episode2_timeseries.csv,1\n')).find({ caseId: '5_episode2' })).toEqual({
    died: true,
  });
});

it('matches a MEDS label to the stay in which its prediction time lies', async () => {
  const labels = await read(
    parquet({
      subject_id: ['INT64', [1n, 1n]],
      prediction_time: ['TIMESTAMP', [new Date('2150-01-02T10:00Z'), new Date('2150-06-02T10:00Z')]],
      boolean_value: ['BOOLEAN', [false, true]],
    }),
  );
  const find = (admittedAt) => labels.find({ caseId: 'x', patientId: '1', profile: { admittedAt } });
  expect(find('2150-06-01T10:00:00')).toEqual({ died: true, cutoffHour: 24 });
  expect(find('2150-03-01T10:00:00')).toBeUndefined();
});

it('never reads an unclear outcome as survival', async () => {
  const labels = await read('case_id,label\na,1\nb,\nc,2\n');
  expect(labels.size).toBe(1);
  expect(labels.warnings).toEqual([expect.stringMatching(/:3: .*missing/), expect.stringMatching(/:4: .*"2"/)]);
});

it.each([
  ['case_id,label\na,1\na,0\n', /line 3: "a" is labelled both 0 and 1/],
  ['case_id,label,died\na,1,0\n', /both "label" and "died"/],
  ['case_id,sofa\na,1\n', /column of ids.*outcomes/],
])('refuses %j', async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
  await expect(read(content)).rejects.toBeInstanceOf(UsageError);
});
