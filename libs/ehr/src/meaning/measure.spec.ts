import { measure } from './measure';
import { type Term, Vocabulary } from './terms';

const vocabulary = new Vocabulary();
const read = (name, value, unit?, conventions?) =>
  measure(vocabulary.find(name) as Term, { value, unit, where: 'line 2' }, conventions);

it.each([
  ['temperature', 101.3, ['[degF]', '°F', 'º F', 'F', 'deg f', '℉', 'Fahrenheit'], 38.5],
  ['temperature', 310.15, ['K'], 37],
  ['temperature', 37, ['Cel', 'C', '°C', '℃', 'degC', ''], 37],
  ['creatinine', 100, ['umol/L', 'µmol/l', 'μmol/L', 'mcmol/L', 'umol.L-1', 'µmol / L'], 1.1312],
  ['glucose', 10, ['mmol/L', 'mM', 'MMOL/L'], 180.16],
  ['bilirubin', 100, ['umol/L'], 5.8467],
  ['lactate', 18.016, ['mg/dL', 'mg%'], 2],
  ['magnesium', 2, ['mEq/L'], 2.43],
  ['bun', 10, ['mmol/L'], 28],
  ['urea', 100, ['mg/dL'], 46.7],
  ['albumin', 35, ['g/L'], 3.5],
  ['pao2', 10, ['kPa'], 75.006],
  ['platelets', 221, ['10*3/uL', 'K/uL', '10^9/L', '×10⁹/L', 'x10E3/uL', 'giga.l-1', 'G/L', '/nL'], 221],
  ['wbc', 8200, ['/uL', '{cells}/uL', 'cells/mm³'], 8.2],
  ['troponin_t', 50, ['ng/L', 'pg/mL'], 0.05],
  ['hematocrit', 0.41, ['L/L'], 41],
  ['fio2', 40, ['%'], 0.4],
  ['weight', 100, ['lb', '[lb_av]', 'Lbs'], 45.3592],
  ['height', 70, ['in', '[in_i]', 'Inch'], 177.8],
  ['heart_rate', 80, ['/min', 'bpm', 'beats per minute', '{beats}/min', '1/min'], 80],
  ['mean_bp', 70, ['mm[Hg]', 'mmHg', 'mm Hg'], 70],
])('converts %s %d from %j', (name, value, units, expected) => {
  for (const unit of units) expect([unit, read(name, value, unit)[0]?.value]).toEqual([unit, expected]);
});

it.each([
  ['Temp (°F)', 98.6, 37],
  ['temp_f', 98.6, 37],
  ['glucose_mmol_l', 5, 90.08],
  ['Weight in lbs', 100, 45.3592],
  ['223761', 98.6, 37],
  ['226707', 70, 177.8],
])('takes the unit from the name %s', (name, value, expected) => {
  expect(read(name, value)).toEqual([expect.objectContaining({ value: expected })]);
});

it('leaves out a value whose unit it cannot convert, rather than guess', () => {
  for (const [name, unit] of [
    ['glucose', 'furlongs'],
    ['urine_output', 'mL/kg/h'],
    ['urea', ''],
    ['sodium', 'constructor'],
  ]) {
    expect(read(name, 5, unit)).toEqual([expect.objectContaining({ note: expect.objectContaining({ kind: 'unit' }) })]);
    expect(read(name, 5, unit)[0]?.value).toBeUndefined();
  }
});

it.each([
  ['temperature', 98.6, 37],
  ['fio2', 50, 0.5],
  ['oxygen_saturation', 0.97, 97],
  ['hematocrit', 0.4, 40],
])('corrects %s %d, which only one unit explains, and says so', (name, value, expected) => {
  expect(read(name, value)).toMatchObject([{ value: expected, note: { kind: 'corrected' } }]);
});

it.each([
  ['gcs_eye', ['To Pain', '2 To pain', '2 TO PAIN', 'E2', 'to pressure'], 2],
  ['gcs_eye', ['None', 'NONE', '1 No Response'], 1],
  ['gcs_motor', ['Abnormal Flexion', '3 Abnorm flexion'], 3],
  ['gcs_motor', ['Flex-withdraws', '4 FLEX-WITHDRAWS', 'Normal flexion'], 4],
  ['gcs_verbal', ['Incomprehensible sounds', '2 Incomp sounds'], 2],
  ['gcs_verbal', ['Confused', '4 (Confused, disoriented)'], 4],
  ['capillary_refill_delayed', ['Abnormal >3 Seconds', '1.0', 'yes'], 1],
])('scores the %s labels %j', (variable, labels, value) => {
  for (const label of labels) expect(read(variable, label)).toMatchObject([{ variable, value }]);
});

it('reads an intubated verbal response as untestable, not as a score', () => {
  for (const label of ['No Response-ETT', '1.0 ET/Trach', 'NT', '1T']) {
    expect(read('gcs_verbal', label)).toMatchObject([{ variable: 'gcs_verbal_untestable', value: 1 }]);
  }
});

it('refuses a label that contradicts its number', () => {
  expect(read('gcs_eye', '4 To pain')).toMatchObject([{ note: { kind: 'unreadable' } }]);
});

it('reads censored values as their limit, and pressures written together', () => {
  expect(read('troponin_t', '<0.01')).toMatchObject([{ value: 0.01, note: { kind: 'censored' } }]);
  expect(read('glucose', '> 27,8 mmol/L')).toMatchObject([{ value: 500.8448 }]);
  expect(read('BP', '120/80 (93)').map(({ variable, value }) => [variable, value])).toEqual([
    ['systolic_bp', 120],
    ['diastolic_bp', 80],
    ['mean_bp', 93],
  ]);
});

it.each([['1,234.5'], ['1.234,5'], ['1 234,5'], ['1\u00a0234.5'], ["1'234.5"], ['1.2345e+03'], ['１２３４.５']])(
  'reads %s',
  (text) => {
    expect(read('urine_output', text)).toMatchObject([{ value: 1234.5 }]);
  },
);

it.each([
  ['12-15'],
  ['0x1F'],
  ['1.2.3'],
  ['12 34'],
  ['Infinity'],
  ['1e999'],
  ['3/4'],
  ['5²'],
  ['1,23,4'],
  ['80 (weak)'],
])('takes no number out of %s', (text) => {
  expect(read('urine_output', text)).toEqual([{ note: expect.objectContaining({ kind: 'unreadable' }) }]);
});

it('settles a lone comma by what is possible, and otherwise names the flag', () => {
  expect(read('ph', '7,350')).toMatchObject([{ value: 7.35 }]);
  expect(read('sodium', '1,400')[0]?.value).toBe(1.4);
  expect(() => read('urine_output', '1,200')).toThrow(/line 2: "1,200" may mean 1.2 or 1200.*--decimal/);
  expect(read('urine_output', '1,200', '', { decimal: 'point' })).toMatchObject([{ value: 1200 }]);
  expect(read('urine_output', '1.200', '', { decimal: 'comma' })).toMatchObject([{ value: 1200 }]);
});
