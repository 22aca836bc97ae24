// Writes one stay in each format, with other people's writers where the format is binary.
import fc from 'fast-check';
import { realRequire } from './real-require';

export interface Stay {
  readonly age: number;
  readonly sex: 'male' | 'female';
  readonly values: readonly { readonly variable: Name; readonly minute: number; readonly value: number }[];
}

/** PhysioNet name, benchmark name, LOINC, item id, unit, and a range in tenths. */
const CODES = {
  heart_rate: ['HR', 'Heart Rate', '8867-4', 220045, '/min', 300, 1900],
  respiratory_rate: ['RespRate', 'Respiratory rate', '9279-1', 220210, '/min', 60, 450],
  systolic_bp: ['SysABP', 'Systolic blood pressure', '8480-6', 220050, 'mm[Hg]', 500, 2200],
  mean_bp: ['MAP', 'Mean blood pressure', '8478-0', 220052, 'mm[Hg]', 300, 1400],
  temperature: ['Temp', 'Temperature', '8310-5', 223762, 'Cel', 330, 415],
  oxygen_saturation: ['SaO2', 'Oxygen saturation', '2708-6', 220227, '%', 600, 1000],
  glucose: ['Glucose', 'Glucose', '2345-7', 50931, 'mg/dL', 400, 15000],
  ph: ['pH', 'pH', '2744-1', 50820, '[pH]', 68, 77],
} as const;
type Name = keyof typeof CODES;
const NAMES = Object.keys(CODES) as Name[];

export const stays = (minLength = 1): fc.Arbitrary<Stay> =>
  fc.record({
    age: fc.integer({ min: 18, max: 95 }),
    sex: fc.constantFrom('male', 'female'),
    values: fc.uniqueArray(
      fc.constantFrom(...NAMES).chain((variable) =>
        fc.record({
          variable: fc.constant(variable),
          minute: fc.integer({ min: 0, max: 2880 }),
          value: fc.integer({ min: CODES[variable][5], max: CODES[variable][6] }).map((tenths) => tenths / 10),
        }),
      ),
      { minLength, maxLength: minLength + 30, selector: ({ variable, minute }) => `${variable}${minute}` },
    ),
  });

const ADMITTED = Date.UTC(2024, 2, 30, 14, 20);
const iso = (minute: number): string => new Date(ADMITTED + minute * 60_000).toISOString();
const two = (number: number): string => String(Math.floor(number)).padStart(2, '0');
const born = ({ age }: Stay): string => `${2024 - age}-01-15`;
const lines = (rows: unknown[][], separator = ','): string => rows.map((row) => `${row.join(separator)}\n`).join('');

export const hl7Time = (minute: number): string =>
  `${iso(minute + 330)
    .replace(/\D/g, '')
    .slice(0, 14)}+0530`;

export function hl7Message(type: string, sent: string, ...segments: string[]): string {
  return [`MSH|^~\\&|LAB|H|CONSILIUM|H|${sent}||${type}|1|P|2.5`, ...segments, ''].join('\r');
}

export const pv1 = (visit: string, ward = '', previous = '', admitted = ''): string =>
  Object.assign(Array<string>(45).fill(''), { 0: 'PV1', 3: ward, 6: previous, 19: visit, 44: admitted }).join('|');

export function hl7Messages(stay: Stay, visit = '17'): string[] {
  const patient = `PID|1||p${visit}^^^H^MR||||${born(stay).replaceAll('-', '')}|${stay.sex[0]?.toUpperCase()}`;
  return [
    hl7Message('ADT^A01', hl7Time(0), `EVN|A01|${hl7Time(0)}`, patient, pv1(visit)),
    ...stay.values.map(({ variable, minute, value }) => {
      const result = `OBX|1|NM|${CODES[variable][2]}^^LN||${value}|${CODES[variable][4]}|||||F|||${hl7Time(minute)}`;
      return hl7Message('ORU^R01', hl7Time(minute + 5), patient, pv1(visit), 'OBR|1', result);
    }),
  ];
}

function fhirResources(stay: Stay): object[] {
  const subject = { reference: 'Patient/p17' };
  return [
    ...stay.values.map(({ variable, minute, value }, index) => ({
      resourceType: 'Observation',
      id: `o${index}`,
      status: 'final',
      subject,
      encounter: { reference: 'Encounter/17' },
      effectiveDateTime: iso(minute - 240).replace('Z', '-04:00'),
      code: { coding: [{ system: 'http://loinc.org', code: CODES[variable][2] }] },
      valueQuantity: { value, code: CODES[variable][4] },
    })),
    { resourceType: 'Encounter', id: '17', subject, period: { start: iso(0) }, type: [{ text: 'Intensive care' }] },
    { resourceType: 'Patient', id: 'p17', gender: stay.sex, birthDate: born(stay) },
  ];
}

export function parquet(columns: Record<string, [type: string, data: unknown[]]>): Buffer {
  const columnData = Object.entries(columns).map(([name, [type, data]]) => ({ name, type, data }));
  return Buffer.from(realRequire('hyparquet-writer').parquetWriteBuffer({ columnData }));
}

export type MedsEvent = [subject: number, time: string | null, code: string, value?: number | null, text?: string];

export const meds = (events: MedsEvent[]): Buffer =>
  parquet({
    subject_id: ['INT64', events.map(([subject]) => BigInt(subject))],
    time: ['TIMESTAMP', events.map(([, time]) => time && new Date(time))],
    code: ['STRING', events.map(([, , code]) => code)],
    numeric_value: ['FLOAT', events.map(([, , , value]) => value ?? null)],
    text_value: ['STRING', events.map(([, , , , text]) => text ?? null)],
  });

export async function xlsx(sheets: Record<string, unknown[][]>): Promise<Buffer> {
  const cell = (value: unknown): unknown => (value instanceof Date ? { value, format: 'dd/mm/yyyy hh:mm' } : value);
  const library = realRequire('write-excel-file/node');
  const book = Object.entries(sheets).map(([sheet, rows]) => ({ sheet, data: rows.map((row) => row.map(cell)) }));
  // The library checks arrays and dates against the real constructors, which jest's sandbox replaces.
  const { serialize, deserialize } = realRequire('node:v8');
  return (library.default ?? library)(deserialize(serialize(book))).toBuffer();
}

const longRows = (stay: Stay, time: (minute: number) => unknown): unknown[][] => [
  ['case_id', 'time', 'variable', 'value', 'unit', 'age', 'sex', 'admitted_at'],
  ...stay.values.map((it) => [
    17,
    time(it.minute),
    it.variable,
    it.value,
    CODES[it.variable][4],
    stay.age,
    stay.sex,
    time(0),
  ]),
];

const wideCells = (variable: Name, value: number): unknown[] => NAMES.map((name) => (name === variable ? value : ''));

export const WRITERS: Record<
  string,
  (stay: Stay) => Record<string, string | Buffer> | Promise<Record<string, Buffer>>
> = {
  native: ({ age, sex, values }) => ({
    'a.json': JSON.stringify({
      caseId: '17',
      profile: { age, sex },
      observations: values.map(({ variable, minute, value }) => ({ variable, hour: minute / 60, value })),
    }),
  }),
  physionet: ({ age, sex, values }) => ({
    '17.txt': lines([
      ['Time', 'Parameter', 'Value'],
      ...Object.entries({ RecordID: 17, Age: age, Gender: Number(sex === 'male'), Height: -1 }).map((it) => [
        '00:00',
        ...it,
      ]),
      ...values.map(({ variable, minute, value }) => [
        `${two(minute / 60)}:${two(minute % 60)}`,
        CODES[variable][0],
        value,
      ]),
    ]),
  }),
  'long CSV': (stay) => ({ 'a.csv': lines(longRows(stay, iso)) }),
  'wide TSV': ({ age, sex, values }) => ({
    'a.tsv': lines(
      [
        ['case_id', 'hour', 'age', 'sex', ...NAMES],
        ...values.map((it) => [17, it.minute / 60, age, sex, ...wideCells(it.variable, it.value)]),
      ],
      '\t',
    ),
  }),
  xlsx: async (stay) => ({ 'a.xlsx': await xlsx({ Data: longRows(stay, (minute) => new Date(iso(minute))) }) }),
  'mimic3-benchmarks': ({ age, sex, values }) => ({
    'test/17_episode1_timeseries.csv': lines([
      ['Hours', ...NAMES.map((name) => CODES[name][1])],
      ...values.map(({ variable, minute, value }) => [minute / 60, ...wideCells(variable, value)]),
    ]),
    'test/17/episode1.csv': `Icustay,Age,Mortality,Gender\n9,${age},1,${sex === 'male' ? 2 : 1}\n`,
  }),
  'FHIR Bundle': (stay) => ({
    'a.json': JSON.stringify(
      { resourceType: 'Bundle', entry: fhirResources(stay).map((resource) => ({ resource })) },
      null,
      1,
    ),
  }),
  'FHIR NDJSON': (stay) => ({ 'a.ndjson': lines(fhirResources(stay).map((resource) => [JSON.stringify(resource)])) }),
  MEDS: (stay) => ({
    '0.parquet': meds([
      [17, null, `GENDER//${stay.sex[0]?.toUpperCase()}`],
      [17, born(stay), 'MEDS_BIRTH'],
      [17, iso(0), 'ICU_ADMISSION'],
      ...stay.values.map((it): MedsEvent => [
        17,
        iso(it.minute),
        `LAB//${CODES[it.variable][3]}//${CODES[it.variable][4]}`,
        it.value,
      ]),
    ]),
  }),
  'HL7 v2': (stay) => ({ 'a.hl7': hl7Messages(stay).reverse().join('') }),
};
