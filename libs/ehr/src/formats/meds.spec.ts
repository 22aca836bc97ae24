import { readInput, readOne, valuesOf } from '#test/read-input';
import { meds, type MedsEvent } from '#test/stay-formats';
import { parseMapping } from '../meaning/mapping';

const at = (hour, code, value?, text?): MedsEvent => [
  1,
  new Date(Date.UTC(2150, 0, 1, hour)).toISOString(),
  code,
  value,
  text,
];
const admission = (hour) => at(hour, 'ICU_ADMISSION//Medical Intensive Care Unit (MICU)');

it('makes a case of each ICU admission', async () => {
  const { cases } = await readInput(
    meds([admission(0), at(1, 'LAB//223761//°F', 98.6), admission(200), at(202, 'LOINC/8867-4', 80)]),
  );
  expect(cases.map((it) => [it.caseId, it.profile.careUnit, ...valuesOf(it)])).toEqual([
    ['1_icu1', 'medical', 'temperature@1=37'],
    ['1_icu2', 'medical', 'heart_rate@2=80'],
  ]);
});

it('gives the same case whether the patient died or went home', async () => {
  const stay = [admission(0), at(40, 'LAB//50813//mmol/L', 4.1)];
  const died = await readOne(
    meds([...stay, at(30, 'ICU_DISCHARGE//MICU'), at(45, 'HOSPITAL_DISCHARGE//DIED'), at(45, 'MEDS_DEATH')]),
  );
  expect(died).toEqual(await readOne(meds([...stay, at(300, 'HOSPITAL_DISCHARGE//HOME')])));
  expect(valuesOf(died)).toEqual(['lactate@40=4.1']);
});

it("knows MIMIC's intubated verbal score, ventilation, irrigant and venous gases", async () => {
  const events = [
    at(1, 'LAB//223900//UNK', 1, 'No Response-ETT'),
    at(2, 'PROCEDURE//START//225792'),
    ...[at(3, 'SUBJECT_FLUID_OUTPUT//227489//mL', 700), at(3, 'SUBJECT_FLUID_OUTPUT//227488//mL', 500)],
    ...[at(4, 'LAB//50821//mm Hg', 40), at(4, 'LAB//52033//UNK', null, 'VEN.')],
    ...[at(5, 'LAB//50821//mm Hg', 90), at(5, 'LAB//52033//UNK', null, 'ART.')],
  ];
  expect(valuesOf(await readOne(meds([admission(0), ...events])))).toEqual([
    'gcs_verbal_untestable@1=1',
    'mechanical_ventilation@2=1',
    'urine_output@3=200',
    'pao2@5=90',
  ]);
});

it("asks for a site's admission code, and takes it from a mapping", async () => {
  const file = meds([at(0, 'UNIT_ENTRY//4'), at(1, 'VITAL//puls', 80)]);
  expect((await readInput(file)).rejected[0]?.cause).toContain('--mapping');
  const mapping = parseMapping({ icu: ['UNIT_ENTRY'], variables: { 'VITAL//puls': 'heart_rate' } });
  expect(valuesOf(await readOne(file, { mapping }))).toEqual(['heart_rate@1=80']);
});

it('refuses a damaged file on which the decoder would loop for ever', async () => {
  const file = meds([
    [1, '2150-01-01', 'ICU_ADMISSION'],
    [1, '2150-01-02', 'LAB//220045//bpm', 80],
  ]);
  file[38] = 0;
  expect((await readInput(file)).rejected).toMatchObject([
    { cause: expect.stringContaining('Parquet data is damaged') },
  ]);
});
