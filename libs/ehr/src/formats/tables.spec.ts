import { join } from 'node:path';
import { inFolder, readFolder, readInput, readOne, readPaths, remarksOf, valuesOf } from '#test/read-input';
import { parquet, xlsx } from '#test/stay-formats';
import { parseMapping, readMapping } from '../meaning/mapping';

const CLEAN = 'case_id,hour,variable,value,unit\n007,0.5,heart_rate,80.5,/min\n007,2,temperature,101.3,°F\n';
const VALUES = ['heart_rate@0.5=80.5', 'temperature@2=38.5'];

describe('a table as people save it', () => {
  const utf16 = Buffer.from(`\uFEFF${CLEAN.replaceAll(',', '\t')}`, 'utf16le');
  it.each([
    ['semicolons and decimal commas', CLEAN.replaceAll(',', ';').replaceAll('.', ',')],
    ['quoted decimal commas', CLEAN.replace(/\d+\.\d/g, (number) => `"${number.replace('.', ',')}"`)],
    ['a sep= line and pipes', `sep=|\r\n${CLEAN.replaceAll(',', '|')}`],
    ['a BOM, capitals and spaces', `\uFEFF${CLEAN.toUpperCase().replaceAll(',', ' , ').replaceAll('_', ' ')}`],
    ['UTF-16', utf16],
    ['UTF-16, big end first', Buffer.from(utf16).swap16()],
    ['Windows-1252', Buffer.from(CLEAN, 'latin1')],
    ['old Mac line ends', CLEAN.replaceAll('\n', '\r')],
    [
      'a title, empty rows and totals',
      `ICU export, March\nPatient,all\n\n${CLEAN.replace('\n007,2', '\n,,,,\n007,2')}Total,,,181.8,\n`,
    ],
    ['a repeated header', CLEAN.replace('\n007,2', '\ncase_id,hour,variable,value,unit\n007,2')],
    ['one column for each variable', 'case_id,hour,HR,Temp (°F)\n007,0:30,80.5,NA\n007,2,,101.3\n'],
    ['a row of units', 'case_id,time,HR,Temp\n,min,/min,K\n007,30,80.5,\n007,120,,311.65\n'],
    ['a column of units', 'case_id,hour,HR,temp,temp_unit\n007,0.5,80.5,,\n007,2,,311.65,K\n'],
    ['ids guarded for Excel', CLEAN.replaceAll('007', '="007"')],
  ])('gives the same case with %s', async (_name, content) => {
    for (const chunk of [5, 1000]) {
      const { cases, rejected } = await readInput(content, {}, chunk);
      expect(rejected).toEqual([]);
      expect(cases.map((it) => [it.caseId, valuesOf(it), remarksOf(it)])).toEqual([['007', VALUES, []]]);
    }
  });

  it('reads a workbook, and passes over its cover', async () => {
    const rows = [
      ['case_id', 'hour', 'HR', 'Temp (°F)', 'pH'],
      ['007', 0.5, 80.5],
      ['007', 2, null, 101.3, 7.312],
    ];
    const { cases, notices } = await readInput(await xlsx({ Cover: [['Made on Monday']], Data: rows }));
    expect(valuesOf(cases[0])).toEqual([VALUES[0], 'ph@2=7.312', VALUES[1]]);
    expect(notices).toHaveLength(1);
  });

  it('reads a table that was saved as Parquet', async () => {
    expect(
      valuesOf(await readOne(parquet({ case_id: ['STRING', ['a']], hour: ['DOUBLE', [1]], ph: ['FLOAT', [7.31]] }))),
    ).toEqual(['ph@1=7.31']);
  });
});

describe('a table with faults', () => {
  it('names each unreadable row and each column left out, and keeps the rest', async () => {
    const bad = ['007,soon,ph,7,', '007,3,ph,"7.1,', 'not a row', ',4,ph,7,', '007,5,ph,7,3,5'];
    const read = await readOne(`${CLEAN}${bad.join('\n')}\n007,6,ph,"7.2",\n`);
    expect(valuesOf(read)).toEqual([...VALUES, 'ph@6=7.2']);
    expect(remarksOf(read)).toEqual([
      expect.stringMatching(/^Skipped 5 unreadable rows: line 4 .*line 5 .*line 6 .*line 7 .*line 8 /),
    ]);
    expect(remarksOf(await readOne('case_id,hour,HR,note,empty\na,1,80,"two\nlines",\na,2,x,,'))).toEqual([
      'Skipped 1 unreadable row: line 4 ("x" is not a value of heart_rate)',
      'Left out 1 unknown column: note',
    ]);
  });

  it('learns the order of day and month from any line, or asks for it', async () => {
    const start = 'case_id,time,HR\na,01/02/2024 10:00,80\na,02/02/2024 10:00,90\n';
    expect((await readInput(start)).rejected).toMatchObject([
      { caseId: 'a', cause: expect.stringMatching(/line 2.*--date-order/) },
    ]);
    expect(valuesOf(await readOne(start, { dateOrder: 'dmy' }))).toEqual(['heart_rate@0=80', 'heart_rate@24=90']);
    expect(valuesOf((await readInput(`${start}b,13/02/2024 10:00,70\n`)).cases[0])).toEqual([
      'heart_rate@0=80',
      'heart_rate@24=90',
    ]);
    expect((await readInput(`${start}b,13/02/2024 10:00,70\nc,02/13/2024 10:00,70`)).rejected).toMatchObject([
      { caseId: 'a' },
    ]);
  });

  it('learns the decimal mark from any line, or asks for it', async () => {
    const start = 'case_id;hour;urine_output\na;1;1.200\n';
    expect((await readInput(start)).rejected[0]?.cause).toContain('--decimal');
    expect(valuesOf((await readInput(`${start}b;1,5;80\n`)).cases[0])).toEqual(['urine_output@1=1200']);
  });

  it('never mixes patients whose id it cannot see', async () => {
    const table = 'Fall,hour,HR\n1,1,80\n2,1,90\n';
    expect((await readInput(table)).rejected[0]?.cause).toMatch(/Fall.*--mapping.*--case-id/);
    expect((await readOne(table, { caseId: 'x' })).caseId).toBe('x');
    expect((await readInput('case_id,hour,HR\n1.23457E+11,1,80\n')).rejected[0]?.cause).toContain('rounded');
    expect((await readOne('case_id,hour,HR\n1001.0,1,80\n1001,2,80\n')).caseId).toBe('1001');
  });

  it('does not guess what a sex code means', async () => {
    const read = await readOne('case_id,hour,sex,HR\na,1,1,80\n');
    expect(read.profile).toEqual({});
    expect(remarksOf(read)).toEqual([expect.stringContaining('--mapping')]);
  });

  it('says which columns are missing', async () => {
    expect((await readInput('case_id,variable,value\na,HR,80\n')).rejected[0]?.cause).toMatch(
      /"hour" or "time".*--mapping/,
    );
  });
});

it('joins rows of a case across files, and skips what comes with a data set', async () => {
  const { cases, rejected, notices } = await readFolder({
    'labs.csv': 'stay_id,charttime,itemid,valuenum\na,2024-01-01 12:00,50813,2\nb,2024-01-02 12:00,50813,3\n',
    'patients.csv': 'stay_id,gender,anchor_age,intime\na,F,60,2024-01-01 10:00\nb,M,70,2024-01-02 11:00\n',
    'vitals.csv': 'case_id,date,time,HR\nb,2024-01-02,11:30,90\na,2024-01-01,13:00,80\n',
    'outcomes.csv': 'case_id,label\na,1\n',
    'README.md': '# Data',
    '.DS_Store': 'x',
  });
  expect(rejected).toEqual([]);
  expect(notices).toHaveLength(2);
  expect(cases.map((it) => [it.profile.sex, ...valuesOf(it)])).toEqual([
    ['female', 'lactate@2=2', 'heart_rate@3=80'],
    ['male', 'heart_rate@0.5=90', 'lactate@1=3'],
  ]);
});

describe('a mapping', () => {
  const yaml =
    'columns:\n\tFall: case_id\n\thour: Stunde\n\tBett: ignore\nvariables:\n  NO: ignore\n  Krea: {variable: creatinine, unit: µmol/L}\nsex: {1: male}\n';

  it("gives a site's names their meaning", async () => {
    const mapping = await inFolder({ m: Buffer.from(`\uFEFF${yaml}`, 'utf16le') }, (folder) =>
      readMapping(join(folder, 'm')),
    );
    const read = await readOne('FALL;Stunde;Bett;sex;NO;krea\na;1;4;1;20;100\n', { mapping });
    expect([read.profile.sex, valuesOf(read), remarksOf(read)]).toEqual(['male', ['creatinine@1=1.1312'], []]);
  });

  it.each([
    [{ variables: { HF: 'hart_rate' } }, /"HF" is mapped to "hart_rate"/],
    [{ variables: { HF: { variable: 'heart_rate', unit: 'kg' } } }, /not a unit of heart_rate/],
    [{ colums: { a: 'hour' } }, /colums/],
  ])('is refused for %j', (document, message) => expect(() => parseMapping(document)).toThrow(message));
});

describe('PhysioNet 2012', () => {
  const record = (id) =>
    `Time,Parameter,Value\n00:00,RecordID,${id}\n00:00,Age,54\n00:00,Gender,0\n00:00,Height,-1\n00:00,ICUType,2\n00:07,NIMAP,92.33\n48:00,AST,1.422e+04\n`;

  it('reads records that were joined end to end', async () => {
    const { cases } = await readInput(record(1) + record(2).replace('Gender,0', 'Gender,-1'));
    expect(cases.map(({ caseId, profile }) => [caseId, profile])).toEqual([
      ['1', { age: 54, sex: 'female', careUnit: 'cardiac_surgery' }],
      ['2', { age: 54, careUnit: 'cardiac_surgery' }],
    ]);
    expect(cases[0]?.observations).toEqual([
      { variable: 'mean_bp', hour: 0.116667, value: 92.33, source: 'cuff' },
      { variable: 'ast', hour: 48, value: 14220 },
    ]);
  });

  it('keeps a whole record that has no measurement, with a warning, and rejects one that was cut short', async () => {
    const descriptors = record(1).split('00:07')[0];
    const stay = await readOne(descriptors);
    expect(stay.warnings.join()).toContain('few measurements');
    expect(await readOne(JSON.stringify(stay))).toEqual(stay);
    expect((await readInput(descriptors.split('00:00,Gender')[0])).rejected).toHaveLength(1);
  });

  it('warns by line, and never by path', async () => {
    const text = `${record(1)}1:xx,HR,80\n02:00,HR\n`;
    const { cases } = await readFolder({ 'deep/132539.txt': text });
    expect(remarksOf(cases[0])).toEqual([expect.stringMatching(/2 unreadable rows: line 9 .*line 10 /)]);
    expect(cases).toEqual([await readOne(text)]);
  });
});

it('joins age and sex to a benchmark stay from the root folder, and nothing else of it', async () => {
  const files = {
    'task/test/5_episode2_timeseries.csv': 'Hours,Glascow coma scale eye opening\n1.0,None\n',
    'root/test/5/episode2.csv': 'Icustay,Age,Mortality,Gender,Weight\n9,300.1,1,1,80\n',
  };
  const { cases } = await inFolder(files, (folder) => readPaths([join(folder, 'task')]));
  expect(cases).toMatchObject([{ caseId: '5_episode2', patientId: '5', profile: { age: 90, sex: 'female' } }]);
  expect(valuesOf(cases[0])).toEqual(['gcs_eye@1=1']);
});
