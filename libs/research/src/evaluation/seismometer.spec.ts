import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { scratchFolder } from '#test/data-folder';
import { writeSeismometer } from './seismometer';

it("numbers patients and stays, gives each death an event after its score, and keeps a site's words as text", async () => {
  const folder = scratchFolder();
  const stays = [
    { patient: 'patient:mrn-7', risk: 0.25, died: false, profile: { age: 91, sex: 'male', careUnit: '=A1,B1' } },
    { patient: 'patient:mrn-8', risk: 0.5, died: true, profile: {} },
    { patient: 'patient:mrn-7', risk: 0.75, died: true, profile: { age: 44, admittedAt: '2031-05-06' } },
  ] as const;
  await writeSeismometer(folder, stays, { name: 'a model', thresholds: [0.1] });
  const read = (name: string) => readFileSync(join(folder, name), 'utf8');
  const { other_info: files } = parse(read('config.yml'));

  expect(read(files.prediction_path).split('\n')).toEqual([
    'Patient,Stay,Time,Score,sex,age,unit',
    `1,1,2000-01-01 00:00:00,0.25,male,80 or over,"'=A1,B1"`,
    '2,2,2000-01-01 00:00:00,0.5,other or unknown,other or unknown,other or unknown',
    '1,3,2000-01-01 00:00:00,0.75,other or unknown,under 45,other or unknown',
    '',
  ]);
  const target = parse(read(files.usage_config)).data_usage.primary_target;
  expect(read(files.event_path).trim().split('\n').slice(1)).toEqual(
    ['2,2', '1,3'].map((ids) => `${ids},${target},2000-01-02 00:00:00,1`),
  );
  expect(readdirSync(folder).map(read).join()).not.toMatch(/mrn|2031/);
});
