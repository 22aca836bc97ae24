import fc from 'fast-check';
import { VARIABLES } from '#ehr/pure';
import { charted, clinicalStay, steady, type Values } from '#test/clinical-stays';
import { BUNDLE, pinsFor } from '#test/mortality';
import { optionsSchema } from '../options';
import { bedsideFields, bedsideSchema, readBedside } from './bedside';
import { limitSource } from './limits';

const well = clinicalStay('well');
const pins = pinsFor({});
const fieldsOf = (stay, own = pins) => bedsideFields(readBedside(stay, own));
const wellBut = (values: Values, profile = {}) => fieldsOf(charted(well, values, profile));

it('finds nothing to say of a well patient', () => {
  expect(fieldsOf(well)).toEqual({
    reliability: 'ok',
    critical: [],
    urgency: 'routine',
    support: [],
    sofa: {
      total: 0,
      parts: { coagulation: 0, cardiovascular: 0, cns: 0, renal: 0 },
      missing: ['respiration', 'liver'],
    },
  });
});

describe('critical values', () => {
  it.each([
    ['lethal-k', 'potassium', 9, 47],
    ['lethal-spo2', 'oxygen_saturation', 55, 48],
    ['lethal-hr', 'heart_rate', 25, 48],
    ['hypercapnia', 'paco2', 110, 47],
    ['shock-then-one-normal', 'mean_bp', 48, 47],
  ])('in %s hold %s', (name, variable, value, hour) => {
    const { critical, urgency } = fieldsOf(clinicalStay(name));
    expect(critical).toContainEqual({ variable, value, hour });
    expect(urgency).toBe('now');
  });

  it.each(['map-artefact', 'lactate-clearing', 'sick'])('in %s hold nothing', (name) => {
    expect(fieldsOf(clinicalStay(name))).toMatchObject({ critical: [], urgency: 'routine' });
  });

  it('hold a test until it is repeated, and a vital sign only while it is charted', () => {
    expect(wellBut({ glucose: [[3, 20]], heart_rate: steady(25, 3, 6) }).critical).toEqual([
      { variable: 'glucose', value: 20, hour: 3 },
    ]);
  });

  // prettier-ignore
  it.each<[string, Values, string]>([
    ['a lone last reading', { heart_rate: [[48, 170]] }, 'soon'],
    ['a lone reading that passed', { oxygen_saturation: [[47, 50], [48, 97]] }, 'routine'],
    ['one transducer, once', { mean_bp: [[48, 30]], systolic_bp: [[48, 40]] }, 'soon'],
    ['two sensors at once', { mean_bp: [[48, 30]], heart_rate: [[48, 30]] }, 'now'],
    ['a sign that is taken every four hours', { temperature: [[48, 41.5]] }, 'now'],
    ["a minute of a monitor's noise", { heart_rate: [...steady(80, 47, 47.98, 0.001), ...steady(0, 47.985, 48, 0.001)] }, 'routine'],
    ['a quarter of an hour on a monitor', { heart_rate: steady(25, 47.75, 48, 0.001) }, 'now'],
    ['a cuff that a line contradicts', { mean_bp: [[47, 72], [47, 50, 'cuff'], [48, 72], [48, 50, 'cuff']] }, 'routine'],
    ['two normal readings after shock', { mean_bp: [...steady(45, 1, 46), [47, 75], [48, 75]] }, 'routine'],
    ['coma without a ventilator', { gcs_total: [[48, 5]] }, 'soon'],
  ])('judge the urgency of %s', (_, values, urgency) => expect(wellBut(values).urgency).toBe(urgency));

  it('come with the furthest beyond its limit first', () => {
    const { critical } = wellBut({ lactate: [[47, 3.6]], potassium: [[47, 9]] });
    expect(critical.map(({ variable }) => variable)).toEqual(['potassium', 'lactate']);
  });

  it("follow a site's own limits, and keep the shipped ones beside them", () => {
    const critical = { potassium: { above: 5.5 }, lactate: { above: null }, magnesium: { below: 1 } };
    const stay = charted(well, {
      potassium: [[47, 6]],
      lactate: [[47, 9]],
      magnesium: [[47, 0.8]],
      sodium: [[47, 110]],
    });
    const names = fieldsOf(stay, pinsFor({ options: { critical } })).critical.map(({ variable }) => variable);
    expect(names.sort()).toEqual(['magnesium', 'potassium', 'sodium']);
    expect([limitSource('potassium', 'high', 5.5), limitSource('potassium', 'low', 2.8)]).toEqual([
      "this site's setting",
      expect.stringContaining('Kost'),
    ]);
  });

  it.each([
    [{ kalium: { above: 6 } }, 'not a variable'],
    [{ potassium: { above: 2 } }, 'must not exceed'],
  ])('refuse the limits %j', (critical, message) => expect(() => optionsSchema.parse({ critical })).toThrow(message));
});

describe('support', () => {
  it('is graded, and makes the risk doubtful', () => {
    expect(fieldsOf(clinicalStay('noradrenaline'))).toMatchObject({
      support: ['norepinephrine'],
      sofa: { parts: { cardiovascular: 4 } },
      urgency: 'soon',
      reliability: 'limited',
    });
  });

  // prettier-ignore
  it.each<[Values, string[], number]>([
    [{ norepinephrine: [[2, 0.1]] }, ['norepinephrine'], 3],
    [{ norepinephrine: [[2, 0.3], [30, 0]] }, [], 4],
    [{ norepinephrine: [[2, 0.3], [20, 0]] }, [], 0],
    [{ norepinephrine_running: [[40, 1]] }, ['norepinephrine'], 3],
    [{ norepinephrine_running: [[2, 1]], norepinephrine: [[9, 0]] }, [], 0],
    [{ norepinephrine: [[2, 0.05]], vasopressin: [[40, 0.04]] }, ['norepinephrine', 'vasopressin'], 4],
    [{ dopamine: [[40, 5]], dobutamine: [[40, 20]] }, ['dopamine', 'dobutamine'], 2],
    [{ dopamine: [[40, 12]] }, ['dopamine'], 3],
    [{ renal_replacement: [[5, 1]], sedation: [[5, 1]], treatment_limit: [[5, 1]] }, ['renal_replacement'], 0],
  ])('%j is %j, for %d points', (values, support, cardiovascular) => {
    expect(wellBut(values)).toMatchObject({ support, sofa: { parts: { cardiovascular } } });
  });

  // prettier-ignore
  it.each<[string, Values, boolean]>([
    ['charted until now', { mechanical_ventilation: steady(1, 0, 44, 4) }, true],
    ['charted until yesterday', { mechanical_ventilation: steady(1, 0, 20, 4) }, false],
    ['started and never stopped', { mechanical_ventilation: [[2, 1]] }, true],
    ['started once in a patient who speaks', { mechanical_ventilation: [[2, 1]], gcs_total: [[40, 15]] }, false],
    ['stopped', { mechanical_ventilation: [[2, 1], [47, 0]] }, false],
  ])('takes ventilation that was %s as in force or not', (_, values, inForce) => {
    expect(wellBut({ gcs_total: steady(9, 0), ...values }).support.length > 0).toBe(inForce);
  });
});

describe('SOFA', () => {
  it.each([
    ['fio2-1-old-gas', { respiration: 4, cns: 2 }],
    ['sick', { respiration: 2, renal: 1, cns: 2 }],
    ['shock-then-one-normal', { cardiovascular: 1 }],
    ['map-artefact', { cardiovascular: 0 }],
    ['urine-gap', { renal: 0 }],
  ])('of %s has %j', (name, parts) => expect(fieldsOf(clinicalStay(name)).sofa.parts).toMatchObject(parts));

  it("takes the last day's worst, and says what that day lacks", () => {
    const values: Values = {
      platelets: [
        [2, 10],
        [30, 45],
        [47, 200],
      ],
      bilirubin: [[2, 20]],
      urine_output: steady(5, 20),
    };
    expect(wellBut(values).sofa).toMatchObject({
      total: 7,
      parts: { coagulation: 3, renal: 4 },
      missing: ['respiration', 'liver'],
    });
  });
});

describe('reliability', () => {
  const only = (count: number) => ({ ...well, observations: well.observations.slice(-count) });
  const shifted = well.observations.map((observation) => ({ ...observation, hour: observation.hour + 120 }));

  it.each([
    ['no measurement', { ...well, observations: [] }, 'insufficient', 'few data'],
    ['three values', only(3), 'insufficient', 'few data'],
    ['five hours', only(50), 'limited', 'short'],
    ['five hours, and a weight on admission', charted(only(50), { weight: [[0, 80]] }), 'limited', 'short'],
    ['a child', charted(well, {}, { age: 9 }), 'limited', 'child'],
    ['unread hours', clinicalStay('day5'), 'limited', 'unread'],
    [
      'a window past the last hour checked',
      { ...well, fromHour: 120, atHour: 168, observations: shifted },
      'limited',
      'late',
    ],
    ['a silent day', { ...well, atHour: 72 }, 'limited', 'silent'],
    ['no laboratory', charted(well, { lactate: [], creatinine: [], platelets: [] }), 'limited', 'missing'],
  ])('of %s', (_, stay, reliability, kind) => {
    const bedside = readBedside(stay, pins);
    expect([bedsideFields(bedside).reliability, bedside.doubts.map((doubt) => doubt.kind)]).toEqual([
      reliability,
      [kind],
    ]);
  });

  it('is not limited by an hour that was checked, but by a window that the record fills only in part', () => {
    const moved = (by, from, to) =>
      well.observations.filter(({ hour }) => hour >= from && hour <= to).map((it) => ({ ...it, hour: it.hour + by }));
    const stays = [
      { ...well, observations: moved(0, 0, 20) },
      { ...well, fromHour: 60, atHour: 108, observations: moved(60, 0, 48) },
      { ...well, fromHour: 60, atHour: 108, observations: moved(60, 24, 48) },
    ];
    expect(stays.map((stay) => fieldsOf(stay).reliability)).toEqual(['ok', 'ok', 'limited']);
  });

  it('is limited by a value beyond the training data, but not by an artefact', () => {
    const ranges = { heart_rate: { low: 40, high: 170 }, mean_bp: { low: 40, high: 170 } };
    const own = pinsFor({ pinned: { bundle: { ...BUNDLE, ranges } } });
    expect(['lethal-hr', 'map-artefact'].map((name) => fieldsOf(clinicalStay(name), own).reliability)).toEqual([
      'limited',
      'ok',
    ]);
  });
});

it('names only measured values, and is urgent now exactly when it names one', () => {
  const observation = fc.constantFrom(...VARIABLES).chain(({ name, possible: [low, high] }) =>
    fc.record({
      variable: fc.constant(name),
      hour: fc.integer({ min: 160, max: 192 }).map((quarter) => quarter / 4),
      value: fc.integer({ min: Math.ceil(low), max: high | 0 }),
    }),
  );
  const property = fc.property(fc.array(observation, { maxLength: 150, size: 'max' }), (observations) => {
    const bedside = readBedside({ profile: {}, observations: observations.sort((a, b) => a.hour - b.hour) }, pins);
    const { critical, urgency } = bedsideFields(bedsideSchema.parse(bedside));
    for (const value of critical) expect(observations).toContainEqual(value);
    expect(urgency === 'now').toBe(critical.length > 0);
  });
  fc.assert(property, { seed: 16, numRuns: 100 });
});
