import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { charted, clinicalStay, steady, type Values } from '#test/clinical-stays';
import { answering, BUNDLE, deliberate, encoderNamed, expertsSaying, pinsFor, type Scenario } from '#test/mortality';
import { projectRoot } from '#test/project-root';
import { scriptedPort } from '#test/scripted-model';
import { PRESETS } from '../options';
import { resultOf, summarize } from '../result';
import { handoverOf } from './handover';

const well = clinicalStay('well');
const LOW = expertsSaying([0.03, 0.03, 0.03]);

async function run(stay, scenario: Scenario = {}) {
  const { state, usage } = await deliberate({
    stay: typeof stay === 'string' ? clinicalStay(stay) : stay,
    experts: LOW,
    ...scenario,
  });
  const finding = (name) => state.evidence!.findings.find(({ variable }) => variable === name);
  const doctor = (name) => {
    const { seat } = state.assignment!.seats.find(({ department }) => department === name)!;
    return state.opinions.findLast((opinion) => opinion.seat === seat)!;
  };
  return { state, usage, finding, doctor, report: state.prediction?.report ?? '', row: summarize(state) };
}
const wellBut = (values: Values, profile = {}) => run(charted(well, values, profile));

describe('what leads', () => {
  it.each([
    ['lethal-k', 'Potassium 9 mmol/L at hour 47', 'potassium 9', 'metabolic'],
    ['lethal-spo2', 'Oxygen saturation 55% at hour 48', 'oxygen saturation 55', 'respiratory'],
    ['lethal-hr', 'Heart rate 25/min at hour 48', 'heart rate 25', 'hemodynamic'],
  ])(
    'in %s is the critical value, and neither its doctor nor the panel says low',
    async (name, line, short, department) => {
      const { report, row, doctor, state } = await run(name);
      expect(report.split('\n')[0]).toContain(`Critical now: ${line}`);
      expect(row.headline).toBe(`critical: ${short}; low; the panel says medium`);
      expect(report).toContain('Panel (rules): medium risk, because of a critical value.');
      expect([state.prediction?.urgency, doctor(department).vote]).toEqual(['now', 'medium']);
    },
  );

  it('is known although the panel failed', async () => {
    const { state, usage, row } = await run('lethal-k', {
      ports: { search: answering(() => Promise.reject(new Error('gone'))) },
    });
    expect(resultOf(state, usage)).toMatchObject({
      urgency: 'now',
      critical: [{ variable: 'potassium', value: 9, hour: 47 }],
    });
    expect(row).toMatchObject({ headline: 'critical: potassium 9' });
  });

  it('says in a list where the panel disagrees with the number', async () => {
    const { state, row } = await run('well');
    const prediction = { ...state.prediction!, discordant: true, panelVerdict: 'high' };
    expect([row.headline, summarize({ ...state, prediction }).headline]).toEqual(['low', 'low; the panel says high']);
  });

  it('says that later hours were not read', async () => {
    const { report, row, state } = await run('day5');
    expect(report.split('\n')[0]).toContain('72 later hours were not read');
    expect(row.headline).toBe('72 later hours were not read; low');
    expect(state.prediction).toMatchObject({ fromHour: 0, unreadHours: 72, reliability: 'limited' });
  });

  it('does not call an earlier critical value the present one', async () => {
    const { report } = await run({ ...clinicalStay('lethal-k'), unreadHours: 5 });
    expect(report).toMatch(/^Critical as of hour 48 \(5 later hours were not read\): Potassium 9/);
  });

  it('shows support, grades it, and says that it makes the number too low', async () => {
    const { report, doctor } = await run('noradrenaline');
    expect(report).toMatch(/probably too low[^]*Support: norepinephrine 1 µg\/kg\/min[^]*circulation 4/);
    expect(doctor('hemodynamic')).toMatchObject({ vote: 'medium', reason: expect.stringContaining('grade 4 by SOFA') });
  });

  it.each([0, 3])('with %d values is no number and no band, although the panel sits', async (count) => {
    const { report, row, state } = await run({ ...well, observations: well.observations.slice(2, 2 + count) });
    expect(state.prediction).toMatchObject({ risk: expect.closeTo(0.03), reliability: 'insufficient' });
    expect(state.opinions).toHaveLength(3);
    expect(report.split('\n')[0]).toBe('No risk is given: the data are insufficient.');
    expect(JSON.stringify([report, row, handoverOf(state as any)])).not.toMatch(/\d%|\b(low|medium|high)\b|"risk":0/i);
  });
});

describe('the risk', () => {
  it('stands beside the death rate near it', async () => {
    const observed = [
      { from: 0, to: 0.85, stays: 900, mortality: 0.1 },
      { from: 0.85, to: 1, stays: 60, mortality: 0.88 },
    ];
    const { report } = await run(well, {
      experts: expertsSaying([0.99, 0.99, 0.99]),
      pinned: { bundle: { ...BUNDLE, observed } },
    });
    expect(report).toContain('Of 60 held-out patients who were given a risk of 85% or more, 88% died.');
  });

  it('is not rounded into the next band', async () => {
    expect((await run(well, { experts: expertsSaying([0.2965, 0.2965, 0.2965]) })).report).toContain('29.6% (medium)');
  });

  it.each([
    [0.0301, 'moved it by less than 0.1 points'],
    [0.045, 'raised it by 1.5 points, from 3%'],
  ])('says how far the panel moved it to %d', async (risk, words) => {
    const head = {
      id: 'a1',
      panel: 'rules',
      variant: pinsFor({}).variant,
      encoder: 'e',
      experts: [],
      fields: [],
      stays: 1,
    };
    const pinned = { bundle: { ...BUNDLE, heads: [head] }, reportEncoder: encoderNamed('e') };
    const ports = { embed: answering(() => ({ vector: [0] })), fusion: answering(() => ({ risk })) };
    expect((await run(well, { pinned, ports })).report).toContain(words);
  });

  it('of a later window comes from shifted hours, and is told in the real ones', async () => {
    const observations = clinicalStay('lethal-k').observations.map((each) => ({ ...each, hour: each.hour + 60 }));
    const asked: any[] = [];
    const ports = { experts: answering((request) => (asked.push(request.attachment), LOW)) };
    const { report, state } = await run({ ...well, fromHour: 60, atHour: 108, observations }, { ports });
    expect(asked[0].observations).toEqual(clinicalStay('lethal-k').observations);
    expect(state.prediction).toMatchObject({ fromHour: 60, asOfHour: 108, critical: [{ hour: 107 }] });
    expect(report).toMatch(/learnt from the first 48 hours[^]*From hours 60 to 108/);
  });

  it('says that hemoglobin stood in', async () => {
    const experts = { ...LOW, readAs: { hemoglobin: 'hematocrit' } };
    const { report, state } = await run(charted(well, { hematocrit: [], hemoglobin: [[40, 9]] }), { experts });
    const said = 'Hemoglobin stood in for hematocrit, which was not measured.';
    expect([report.includes(said), state.prediction?.warnings]).toEqual([true, [said]]);
  });
});

describe('an attribution', () => {
  const attributed = (name, attributions, more = {}) =>
    run(name, { experts: { ...expertsSaying([0.1, 0.1, 0.1], attributions), ...more } });

  it('is given to the whole course and its testing, where the experts tell no more', async () => {
    expect((await attributed('normal-sodium', { sodium: 0.3 })).report).toContain(
      'Sodium: its whole course (135 mmol/L at hour 1, 141 at hour 47), and being tested 3 times',
    );
  });

  // prettier-ignore
  it.each([
    ['normal-sodium', 'sodium', 0.3, 'low', 'first', 'Sodium: low at first, 135 mmol/L at hour 1'],
    ['normal-sodium', 'sodium', 0.3, 'high', 'latest', 'Sodium: normal, but towards the high side, at its highest 141'],
    ['creat-steady', 'hematocrit', 0.3, 'low', 'worsening', 'Hematocrit: its fall from 45% at hour 1 to 22 at hour 47'],
    ['lactate-clearing', 'lactate', 0.3, 'high', 'worst', 'Lactate: high, at its highest 14 mmol/L at hour 1'],
    ['well', 'lactate', -0.3, 'high', 'worst', 'Lactate: normal throughout, 1.2 mmol/L'],
    ['well', 'urine_output', -0.3, 'low', 'worst', 'Urine output: never low, 1920 mL/day'],
    ['creat-steady', 'hematocrit', -0.3, 'high', 'worst', 'Hematocrit: abnormal (22% at hour 47), but the models make little of it; take no'],
    ['esrd', 'creatinine', -0.3, 'high', 'worsening', 'Creatinine: its fall from 9 mg/dL at hour 1 to 6 at hour 47'],
    ['map-artefact', 'mean_bp', 0.3, 'low', 'worst', 'Mean arterial pressure: a lone low reading, 5 mmHg at hour 47.5'],
    ['urine-gap', 'urine_output', -0.3, 'low', 'worst', 'Urine output: what was charted, which is too little'],
  ])('in %s names what counted of %s', async (name, variable, contribution, side, summary, words) => {
    const { report } = await attributed(name, { [variable]: contribution, testing: 0.2 }, { counted: { [variable]: { side, summary } } });
    expect(report).toContain(words);
    expect(report).toContain('How often things were tested');
  });
});

describe('the course', () => {
  it('is told in numbers, with its true direction', async () => {
    expect((await run('lactate-clearing')).report).toContain('Lactate: 14 mmol/L at hour 1, 2.4 at hour 47, falling');
  });

  it.each([
    ['lactate', [3, 5, 8, 12], 'rising'],
    ['lactate', [4, 4.2], 'stable'],
    ['lactate', [14, 2.5, 2.4, 2.4], 'stable'],
    ['lactate', [1, 14, 9, 5], 'falling'],
    ['alt', [2000, 2100], 'stable'],
    ['platelets', [140, 60], 'falling'],
    ['sodium', [140, 150], 'rising'],
    ['ph', [7.35, 7.2], 'falling'],
  ])('of %s %j is %s', async (variable, values, trend) => {
    const series = values.map((value, index) => [(index * 48) / (values.length - 1), value] as const);
    expect((await wellBut({ [variable]: series })).finding(variable)?.trend).toBe(trend);
  });

  it('names no worst value that the first exceeds, and no direction that its numbers contradict', async () => {
    const { report } = await wellBut({
      respiratory_rate: [[1, 44], ...steady(40, 2, 3), ...steady(28, 4)],
      bun: [
        [1, 90],
        [36, 30],
        [47, 60],
      ],
    });
    expect(report).toContain('Respiratory rate: 44/min at hour 1, 28 at hour 48\n');
    expect(report).toContain('nitrogen: 90 mg/dL at hour 1, 60 at hour 47\n');
  });

  it('grades what was sustained, with its hour', async () => {
    expect((await run('shock-then-one-normal')).finding('mean_bp')).toMatchObject({
      value: 48,
      hour: 47,
      criterion: { grade: 4 },
    });
    const artefact = await run('map-artefact');
    expect(artefact.state.evidence?.findings.filter(({ criterion }) => criterion)).toEqual([]);
    expect((await wellBut({ heart_rate: [[48, 190]] })).finding('heart_rate')?.criterion).toBeUndefined();
  });

  it('remembers a shock that is over, and dates an old test', async () => {
    const { doctor, report } = await wellBut({
      mean_bp: [...steady(45, 5, 30), ...steady(80, 31)],
      lactate: [[20, 6]],
    });
    expect(doctor('hemodynamic').reason).toMatch(
      /lactate 6 mmol\/L at hour 20.*Severe earlier: mean arterial pressure 45 mmHg at hour 5/,
    );
    expect(report).toContain('The lactate again: it was 6 mmol/L at hour 20, and has not been repeated.');
  });

  it('tells of support that has ended', async () => {
    const { report } = await wellBut({
      mechanical_ventilation: steady(1, 0, 20, 4),
      norepinephrine: [
        [2, 0.4],
        [18, 0],
      ],
    });
    expect(report).toMatch(
      /No organ support.*\nVentilation was last charted at hour 20[^]*0.4 µg\/kg\/min at hour 2, 0 at hour 18/,
    );
  });

  it('cites a measured pressure with its source, and never a mean of two', async () => {
    const both = [46, 47, 48].flatMap((hour) => [[hour, 68] as const, [hour, 52, 'cuff'] as const]);
    const { doctor, report } = await wellBut({ mean_bp: both });
    expect(doctor('hemodynamic').reason).toContain('68 mmHg by line (cuff 52) at hour 48');
    expect(report).toContain('Which pressure is right');
  });

  it.each([
    ['hypercapnia', 'respiratory', 'hypercapnia'],
    ['fio2-1-old-gas', 'respiratory', 'poor oxygenation'],
    ['fio2-1-old-gas', 'respiratory', 'high oxygen need'],
    ['anuria-14h-no-weight', 'renal', 'acute kidney injury'],
  ])('of %s gives %s the finding %s', async (name, department, mechanism) => {
    expect((await run(name)).doctor(department).mechanisms).toContain(mechanism);
  });

  it('lets an old gas stand while the oxygen is as high', async () => {
    const { report } = await run('fio2-1-old-gas');
    expect(report).toMatch(/^Needs attention soon: Severe hypoxaemia: PaO2\/FiO2 60 at hour 24/);
  });

  it('tells a department with nothing measured from one with nothing wrong', async () => {
    const { state } = await run(well, { options: { departments: 'hemodynamic,hepatic', seats: 2 } });
    expect(state.residuals[0]?.report).toMatch(
      /Hemodynamic votes low: no criterion met\. Hepatic votes low: not measured/,
    );
  });
});

describe('the kidneys', () => {
  const stageOf = async (stay) => (await run(stay)).finding('kdigo_stage')?.value ?? 0;

  it.each([
    ['a gap in charting', clinicalStay('urine-gap'), 0],
    [
      'a night without charting',
      charted(well, {
        urine_output: [
          [36, 80],
          [47, 80],
          [48, 80],
        ],
      }),
      0,
    ],
    ['charting twice a day', clinicalStay('urine-12hourly'), 0],
    ['little urine, charted twice a day', charted(well, { urine_output: steady(100, 0, 48, 12) }), 3],
    ['oliguria', clinicalStay('urine-aki'), 2],
    ['anuria without a weight', clinicalStay('anuria-14h-no-weight'), 3],
    ['oliguria without a weight', charted(well, { weight: [], urine_output: steady(15, 34) }), 2],
    ['chronic dialysis', charted(clinicalStay('esrd'), { renal_replacement: [[20, 1]] }, { chronicDialysis: true }), 0],
    ['new dialysis', charted(well, { renal_replacement: [[20, 1]] }), 3],
    ['a creatinine at twice its baseline', charted(well, { creatinine: [[0, 2]] }, { baselineCreatinine: 1 }), 2],
  ])('are staged rightly with %s', async (_, stay, stage) => expect(await stageOf(stay)).toBe(stage));

  it('are staged with the rate that the stage rests on', async () => {
    expect((await run('urine-aki')).report).toContain('stage 2 at hour 48, by urine output; 0.48 mL/kg/h for 12 hours');
  });

  it('are not known where the charting has a gap', async () => {
    const { report } = await run('urine-gap');
    expect(report).toContain('a gap is not taken for oliguria');
    expect(report).not.toContain('mL/day');
  });
});

describe('a citation', () => {
  const folder = join(projectRoot, 'assets/corpus');
  const passages = readdirSync(folder).map((id) => {
    const [, title, source, text] = /title: "(.*)"\nsource: "(.*)"[^]*---\s+([^]*)/.exec(
      readFileSync(join(folder, id), 'utf8'),
    )!;
    return { id, title, source, text };
  });

  it.each([
    ['urine-aki', 'renal', ['kdigo-urine-output.md']],
    ['awake-gcs12', 'neurologic', ['sofa-consciousness.md']],
    ['shock-then-one-normal', 'hemodynamic', ['mean-arterial-pressure.md', 'systolic-pressure.md', 'shock-index.md']],
    ['hypercapnia', 'respiratory', []],
  ])('in %s supports the claim, of all the starter notes, or there is none', async (name, department, cited) => {
    const { citations } = (await run(name, { passages })).doctor(department);
    expect(citations.filter((id) => id.endsWith('.md'))).toEqual(cited);
  });
});

it("leaves the paper's prompts and votes as version 1 has them, and adds the critical values", async () => {
  const under = async (version) => {
    const sent: unknown[] = [];
    const scripted = scriptedPort({});
    const chat = { perform: (request, ...rest) => (sent.push(request), (scripted as any).perform(request, ...rest)) };
    const { state } = await run('lethal-spo2', { version, chat, options: PRESETS.paper });
    return { deliberated: [sent, state.opinions, state.residuals, state.report], urgency: state.prediction?.urgency };
  };
  expect(await under(2)).toEqual({ ...(await under(1)), urgency: 'now' });
});
