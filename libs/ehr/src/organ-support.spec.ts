import { readInput, readOne, remarksOf, valuesOf } from '#test/read-input';
import { meds, type MedsEvent } from '#test/stay-formats';
import { Vocabulary } from './meaning/terms';

const LONG = 'case_id,hour,end_hour,variable,value,unit,status';
const read = (...rows: string[]) => readOne([LONG, ...rows.map((row) => `a,${row}`)].join('\n'));
const supportIn = async (...rows: string[]) =>
  valuesOf(await read('0,,weight,80,kg', ...rows)).filter((it) => !it.startsWith('weight'));

describe('a dose', () => {
  it.each([
    [
      'norepinephrine',
      0.1,
      ['ug/kg/min', 'mcg/kg/min', 'µg/kg/min', 'mcg/min/kg', 'ug/(kg.min)', 'ug.kg-1.min-1', ''],
      0.1,
    ],
    ['noradrenaline', 8, ['mcg/min', 'micrograms per minute'], 0.1],
    ['Levophed', 0.48, ['mg/h', 'mg/hour'], 0.1],
    ['norepinephrine', 6, ['mcg/kg/hr'], 0.1],
    ['adrenaline', 50, ['ng/kg/min'], 0.05],
    ['221662', 5, ['mcg/kg/min'], 5],
    ['vasopressin', 2.4, ['units/hour', 'U/h', '[iU]/h'], 0.04],
    ['vasopressin', 0.5, ['mU/kg/min'], 0.04],
  ])('of %s, %d in %j, is %d', async (name, value, units, rate) => {
    const values = await supportIn(...units.map((unit, at) => `${at + 1},,${name},${value},${unit}`));
    expect(values.map((it) => Number(it.split('=')[1]))).toEqual(units.map(() => rate));
  });

  it('takes the weight of its time, and none from after the window', async () => {
    expect(await supportIn('10,,weight,100,kg', '5,,dopamine,400,mcg/min', '15,,dopamine,400,mcg/min')).toEqual([
      'dopamine@5=5',
      'dopamine@15=4',
    ]);
    expect(valuesOf(await read('1,,dopamine,400,mcg/min', '60,,weight,80,kg'))).toEqual(['dopamine_running@1=1']);
  });

  it.each([
    ['8,mcg/min', 'no weight is known'],
    ['12,mL/h', 'given in "mL/h"'],
    ['80,mcg/kg/min', 'the stated rate is impossible'],
    ['12,', 'fit µg/min'],
  ])('of %s still says that the drug runs, until it is stopped', async (dose, reason) => {
    const stay = await read(`1,,norepinephrine,${dose}`, '5,,norepinephrine,0,mL/h');
    expect(valuesOf(stay)).toEqual(['norepinephrine_running@1=1', 'norepinephrine@5=0']);
    expect(remarksOf(stay)).toEqual([expect.stringContaining(reason)]);
  });

  it.each(['norepinephrine', 'dopamine', 'vasopressin'])(
    'of %s that is only ever a bare 0 or 1 is on or off',
    async (drug) => {
      const stay = await readOne(`case_id,hour,${drug}\na,1,0\na,2,1\na,3,0`);
      expect(valuesOf(stay)).toEqual([`${drug}@1=0`, `${drug}_running@2=1`, `${drug}@3=0`]);
      expect(remarksOf(stay)).toEqual([expect.stringContaining('1 and 0 are taken for on and off')]);
    },
  );

  it.each([
    ['stands alone', ['1,,norepinephrine,1']],
    ['has a unit', ['1,,norepinephrine,1,mcg/kg/min', '2,,norepinephrine,0']],
    ['is one rate among others', ['1,,norepinephrine,1', '2,,norepinephrine,0.8']],
  ])('of 1 is a rate where it %s', async (_, rows) => {
    expect(await supportIn(...rows)).toContain('norepinephrine@1=1');
  });

  it.each([
    ['1,,epinephrine,1,mg', 'single dose'],
    ['1,,propofol,100,mg', 'single dose'],
    ['1,,dopamine,30,pg/mL', 'unknown unit'],
    ['1,,norepinephrine,45,ug/24h', 'unknown unit'],
    ['1,,norepinephrine,0.1,,ordered', 'ordered or planned'],
    ['1,,norepinephrine,,', 'no result'],
  ])('in the row %s is no infusion', async (row, reason) => {
    const stay = await read('0,,HR,80', row);
    expect([valuesOf(stay), remarksOf(stay)]).toEqual([['heart_rate@0=80'], [expect.stringContaining(reason)]]);
  });
});

describe('a period', () => {
  it('is a start, a change where the next begins, and a stop', async () => {
    expect(await supportIn('3,6,norepinephrine,0.2', '1,3,norepinephrine,0.1', '1,3,norepinephrine,0.1')).toEqual([
      'norepinephrine@1=0.1',
      'norepinephrine@3=0.2',
      'norepinephrine@6=0',
    ]);
  });

  it('adds to one that overlaps it', async () => {
    expect(await supportIn('1,5,dopamine,2', '4,8,dopamine,3')).toEqual([
      ...['dopamine@1=2', 'dopamine@4=5'],
      ...['dopamine@5=3', 'dopamine@8=0'],
    ]);
  });

  it('shows no stop that lies after the window, and runs at admission if it began before', async () => {
    const stay = await read('1,,HR,80', '-2,60,CRRT,3720,min');
    expect(stay.observations[0]).toEqual({ variable: 'renal_replacement', hour: 0, value: 1, since: -2 });
    expect([stay.observations.length, stay.unreadHours]).toEqual([2, 12]);
  });

  it("is read from a drug chart's own columns", async () => {
    const stay = await readOne(
      'stay_id,intime,starttime,endtime,drug,rate,rateuom\n' +
        '1,2150-01-01 08:00,2150-01-01 09:00,2150-01-01 11:30,NORepinephrine 4 mg/250 mL,0.2,mcg/kg/min',
    );
    expect(valuesOf(stay)).toEqual(['norepinephrine@1=0.2', 'norepinephrine@3.5=0']);
  });
});

describe("a pump's rate beside a dose", () => {
  const ROW = {
    case_id: 'a',
    hour: 1,
    drug: 'Dopamine',
    rate: 12,
    dose: 5,
    dose_unit: 'mcg/kg/min',
    rate_unit: 'mL/h',
  };

  it.each([
    ['a table', `${Object.keys(ROW)}\n${Object.values(ROW)}`],
    ['JSON', ROW],
  ])('keeps its own unit in %s', async (_format, content) => {
    const stay = await readOne(content);
    expect([valuesOf(stay), remarksOf(stay)]).toEqual([['dopamine@1=5'], []]);
  });
});

it('ends sedation with the last sedative', async () => {
  const rows = ['1,,propofol,30,mcg/kg/min', '2,,midazolam,2,mg/h', '3,,propofol,0', '4,,midazolam,2,mg/h,stopped'];
  expect(await supportIn(...rows)).toEqual(['sedation@1=1', 'sedation@2=1', 'sedation@4=0']);
});

it('reads support, hemoglobin and the new facts from a wide table', async () => {
  const stay =
    await readOne(`case_id,hour,ward,bed,baseline creatinine (µmol/L),chronic_dialysis,Hb (g/L),norepinephrine_mcg_kg_min,dialysis,code status
a,1,MICU,4,100,no,95,0.1,no,Full code
a,2,4 West,7,100,no,,off,CVVHDF,DNR`);
  expect(stay.profile).toEqual({
    ...{ careUnit: 'medical', ward: '4 West', bed: '7' },
    ...{ baselineCreatinine: 1.1312, chronicDialysis: false },
  });
  expect(valuesOf(stay)).toEqual([
    ...['hemoglobin@1=9.5', 'norepinephrine@1=0.1', 'renal_replacement@1=0', 'treatment_limit@1=0'],
    ...['norepinephrine@2=0', 'renal_replacement@2=1', 'treatment_limit@2=1'],
  ]);
});

it("keeps a ward's name out of the care unit, which reaches prompts", async () => {
  const profile = { ward: '4 West', baselineCreatinine: 88 };
  const stay = await readOne({ caseId: 'a', profile, observations: [{ variable: 'HR', hour: 1, value: 80 }] });
  expect([stay.profile, remarksOf(stay)]).toEqual([
    { ward: '4 West' },
    [expect.stringContaining('baseline creatinine')],
  ]);
});

it('reads infusions and dialysis from MEDS, and the whole ICU stay for a later window', async () => {
  const at = (hour, code, value?): MedsEvent => [1, new Date(Date.UTC(2150, 0, 1, hour)).toISOString(), code, value];
  const file = meds([
    ...[at(0, 'ICU_ADMISSION'), at(0, 'baseline_creatinine', 0.9), at(2, 'INFUSION_START//221906', 0.25)],
    ...[at(3, 'INFUSION_START//221662'), at(4, 'INFUSION_END//221662'), at(5, 'PROCEDURE//START//225802')],
    ...[at(100, 'LAB//220045//bpm', 120), at(110, 'ICU_DISCHARGE//MICU'), at(130, 'LAB//220045//bpm', 70)],
  ]);
  const [first, latest] = [await readOne(file), (await readInput(file, { atHour: 'latest' })).cases[0]];
  expect(valuesOf(first)).toEqual([
    'norepinephrine@2=0.25',
    'dopamine_running@3=1',
    'dopamine@4=0',
    'renal_replacement@5=1',
  ]);
  expect([first.unreadHours, first.profile.baselineCreatinine]).toEqual([52, 0.9]);
  expect(valuesOf(latest)).toEqual(['norepinephrine@52=0.25', 'renal_replacement@52=1', 'heart_rate@100=120']);
});

it.each([
  ['4 ML Norepinephrine 1 MG/ML Injection', 'norepinephrine'],
  ['Nor-adrenaline tartrate', 'norepinephrine'],
  ['PHENYLephrine (Neo-Synephrine) infusion', 'phenylephrine'],
  ['dexmedeTOMIDine 400 mcg/100 mL', 'sedation'],
  ['Lidocaine 1% with epinephrine', undefined],
  ['Phenylephrine 2.5% ophthalmic solution', undefined],
  ['Desmopressin 4 mcg', undefined],
])('finds in %s: %s', (product, variable) => {
  expect(new Vocabulary().findDrug(product)?.['variable']).toBe(variable);
});
