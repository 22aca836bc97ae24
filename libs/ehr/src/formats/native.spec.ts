import { InputError } from '#engine';
import { readInput, readOne, remarksOf, valuesOf } from '#test/read-input';
import { readMessage } from '../read';

const at = (variable, hour, value, more = {}) => ({ variable, hour, value, ...more });
const stay = (...observations) => ({ caseId: 'a', observations });
const line = (caseId) => JSON.stringify({ ...stay(at('heart_rate', 1, 80)), caseId });

describe('a case', () => {
  it('is converted, sorted, and placed in hours since admission', async () => {
    const read = await readOne({
      caseId: 'a-17',
      patientId: 'p',
      profile: { age: 71, sex: 'M', careUnit: 'SICU', admittedAt: '2024-03-01T10:00:00+01:00' },
      observations: [
        { variable: 'Temperature', time: '2024-03-01T10:00:00Z', value: 101.3, unit: '[degF]', source: 'probe' },
        at('heart_rate', 0.5, '112'),
      ],
    });
    expect(read).toMatchObject({
      patientId: 'p',
      profile: { age: 71, sex: 'male', careUnit: 'surgical', admittedAt: '2024-03-01T09:00:00Z' },
      observations: [at('heart_rate', 0.5, 112), at('temperature', 1, 38.5, { source: 'probe' })],
    });
    expect(remarksOf(read)).toEqual([]);
  });

  it('keeps both ends of the window and nothing beyond, whatever the outcome', async () => {
    const inside = [at('lactate', 0, 1), at('lactate', 48, 2)];
    const read = await readOne({
      ...stay(...inside, at('lactate', 48.017, 9), at('lactate', -0.1, 9), at('discharge', 3, 'DIED')),
      died: true,
    });
    expect(read.observations).toEqual(inside);
    expect(read.profile).toEqual({});
    expect(remarksOf(read)).toEqual([
      'Left out 1 unknown field: died',
      'Left out 1 value of variables that are not in the catalogue: discharge (1)',
      'Left out 1 value from before admission',
      'Left out 1 value after the first 48 hours',
    ]);
  });

  it('sets the impossible aside, and keeps the extreme', async () => {
    const read = await readOne(
      stay(
        at('ph', 1, 735),
        at('systolic_bp', 1, 0),
        at('fio2', 1, 5),
        at('gcs_total', 1, 7.5),
        at('glucose', 1, 12),
        at('alt', 1, 16920),
      ),
    );
    expect(valuesOf(read)).toEqual(['alt@1=16920', 'glucose@1=12']);
    expect(read.warnings).toContain('Set aside 1 ph value as impossible: 735 at hour 1');
    expect(read.warnings).toContain('Kept 1 glucose value outside the usual range: 12 at hour 1');
  });

  it('warns of a child, a short stay and few measurements, and of none of them otherwise', async () => {
    const tiny = await readOne({ ...stay(at('heart_rate', 3, 120)), profile: { age: 9 } });
    expect(tiny.warnings.join()).toMatch(/few measurements.*child.*covering 3 of 48 hours/);
    const values = { heart_rate: 80, mean_bp: 75, temperature: 37, gcs_total: 15, urine_output: 60 };
    const full = [0, 8, 16, 24, 32, 47].flatMap((hour) =>
      Object.entries(values).map(([name, value]) => at(name, hour, value)),
    );
    expect((await readOne({ ...stay(...full), profile: { age: 18 } })).warnings).toEqual([]);
  });

  it('reads its own output back unchanged, warnings included', async () => {
    const once = await readOne(
      stay(
        at('temperature', 7 / 60, 98.7),
        at('ph', 1, 0),
        at('glucose', 1, 12),
        at('oxygen_saturation', 1, 0.01),
        'junk',
      ),
    );
    expect(once.warnings).toContain('Skipped 1 unreadable row: observations[4] (it is not an object)');
    expect(await readOne(once)).toEqual(once);
  });
});

describe('the coma scale', () => {
  const total = async (eye, motor, verbal, ...more) =>
    valuesOf(
      await readOne(stay(at('gcs_eye', 1, eye), at('gcs_motor', 1, motor), at('gcs_verbal', 1, verbal), ...more)),
    ).slice(2);

  it('totals the parts, and never fills in 15', async () => {
    expect(await total(1, 1, 1)).toEqual(['gcs_total@1=3', 'gcs_verbal@1=1']);
    expect(valuesOf(await readOne(stay(at('gcs_eye', 1, 'To Pain'), at('gcs_eye', 2, '2 To pain'))))).toEqual([
      'gcs_eye@1=2',
      'gcs_eye@2=2',
    ]);
  });

  it('does not let an intubated patient pass for 15', async () => {
    const expected = ['gcs_total@1=3', 'gcs_verbal_untestable@1=1'];
    expect(await total(1, 1, 'No Response-ETT')).toEqual(expected);
    expect(await total(1, 1, 'No Response-ETT', at('gcs_total', 1, 15))).toEqual(expected);
  });
});

describe('versions of a value', () => {
  const both = async (...observations) => {
    const [forward, backward] = [await readOne(stay(...observations)), await readOne(stay(...observations.reverse()))];
    expect(backward.observations).toEqual(forward.observations);
    return valuesOf(forward);
  };

  it('keeps two values that nothing relates, and one of two that are the same', async () => {
    expect(await both(at('mean_bp', 1, 70), at('mean_bp', 1, 74), at('mean_bp', 1, 70))).toEqual([
      'mean_bp@1=70',
      'mean_bp@1=74',
    ]);
  });

  it('lets a correction replace, and a cancellation remove, in any order', async () => {
    const first = at('lactate', 1, 9, { id: 'x' });
    expect(await both(first, at('lactate', 1, 0.9, { status: 'corrected' }))).toEqual(['lactate@1=0.9']);
    expect(await both(first, at('lactate', 2, 9, { id: 'x', status: 'amended' }))).toEqual(['lactate@2=9']);
    expect(await both(first, at('lactate', 1, 8, { status: 'preliminary' }))).toEqual(['lactate@1=9']);
    expect(await both(first, at('ph', 1, 7), at('lactate', 1, null, { status: 'cancelled' }))).toEqual(['ph@1=7']);
    const corrections = [2, 3].map((day) =>
      at('lactate', 1, day, { status: 'corrected', issued: `2024-01-0${day}T00:00Z` }),
    );
    expect(await both(first, ...corrections)).toEqual(['lactate@1=3']);
  });
});

describe('a JSON file', () => {
  it.each([
    ['lines', `${line('a')}\r\n\r\n${line('b')}`],
    ['a list', `[\n${line('a')},\n${line('b')}\n]`],
    ['a list on one line', `[${line('a')},${line('b')}]`],
    ['a wrapper', `{"cases": [\n${line('a')},\n${line('b')}]}`],
    ['documents in a row', ['a', 'b'].map((id) => JSON.stringify(JSON.parse(line(id)), null, 2)).join('\n')],
    ['flat rows', ['a', 'b'].map((id) => `{"case_id":"${id}","hour":1,"variable":"HR","value":80}`).join('\n')],
    [
      'what people type',
      `\uFEFF// two\n[${line('a').replace('}]', '},]')},\n${line('b').replace('80', '80,"unit":NaN')},]`,
    ],
  ])('may hold %s', async (_name, text) => {
    for (const chunk of [3, 1000]) {
      const { cases, rejected } = await readInput(text, {}, chunk);
      expect(rejected).toEqual([]);
      expect(cases.map((it) => [it.caseId, ...valuesOf(it)])).toEqual(['a', 'b'].map((id) => [id, 'heart_rate@1=80']));
    }
  });

  it('rejects each bad line with its place and cause, and reads the rest', async () => {
    const bad = [
      line('x').slice(0, 30),
      '{"caseId":7}',
      '{"observations":[]}',
      '{"caseId":"e","observations":[]}',
      '17',
    ];
    const { cases, rejected } = await readInput([bad[0], line('a'), ...bad.slice(1), line('b')].join('\n'));
    expect(cases.map(({ caseId }) => caseId)).toEqual(['a', 'b']);
    expect(rejected).toMatchObject([
      { place: 'standard input:1', cause: expect.stringContaining('Not valid JSON') },
      { place: 'standard input:3', caseId: '7', cause: 'The case has no observations' },
      { place: 'standard input:4', cause: 'The case has no caseId' },
      { place: 'standard input:5', caseId: 'e', cause: 'The case has no usable observation' },
      { place: 'standard input:6', cause: 'Expected a JSON object' },
    ]);
  });

  it('names the line of a fault inside a document', async () => {
    const { rejected } = await readInput('{\n "caseId": "a",\n "observations": [\n  {"hour": 1 "value": 2}\n ]\n}');
    expect(rejected).toMatchObject([{ place: 'standard input:4' }]);
  });

  it('rejects times with and without a zone in one case, until the zone is named', async () => {
    const mixed = {
      ...stay({ variable: 'ph', time: '2024-07-01 12:00', value: 7.4 }),
      profile: { admittedAt: '2024-07-01T09:00Z' },
    };
    expect((await readInput(mixed)).rejected[0]?.cause).toContain('--timezone');
    expect(valuesOf(await readOne(mixed, { timezone: 'Europe/Berlin' }))).toEqual(['ph@1=7.4']);
  });
});

it('takes a message whole or not at all', async () => {
  expect(await readMessage(Buffer.from(line('a')))).toHaveLength(1);
  await expect(readMessage(Buffer.from(`${line('a')}\n{"caseId":7}`))).rejects.toEqual(
    new InputError('line 2: The case has no observations'),
  );
  await expect(readMessage(Buffer.alloc(0))).rejects.toThrow('It is empty');
});
