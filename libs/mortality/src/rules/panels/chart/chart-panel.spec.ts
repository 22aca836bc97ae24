import fc from 'fast-check';
import { charted, clinicalStay } from '#test/clinical-stays';
import { deliberate, expertsSaying, pinsFor, sampleStay, stayWith, type Scenario } from '#test/mortality';
import { scriptedPort, type PortCall } from '#test/scripted-model';
import { PRESETS } from '../../options';
import { opinionBrief, type ChartSitting } from './briefing';
import { patientChart } from './patient-chart';
import { textCheck, withoutUnsupported } from './text-check';

const CALM = {
  reason: 'All is stable.',
  report: 'Metabolic stability.',
  doubt: '',
  check: '',
  citations: [],
  vote: 'low',
  verdict: 'low',
  confidence: 3,
};

type Say = (call: PortCall) => object | string | undefined | false;

async function sit(say: Say = () => undefined, scenario: Scenario = {}) {
  const chat = scriptedPort({
    answer(call) {
      const said = say(call);
      return typeof said === 'string' ? said : { ...call.valid, ...CALM, ...said };
    },
  });
  const stay = clinicalStay('lethal-k');
  const run = await deliberate({ stay, experts: expertsSaying([0.028, 0.028, 0.028]), ...scenario, chat });
  const { report = '', warnings = [] } = run.state.prediction ?? {};
  const prompt = (step: string) => chat.calls.find((call) => call.step === step)!.text;
  return { ...run, report, warnings, prompt, calls: chat.calls, steps: chat.calls.map(({ step }) => step) };
}

const down = (): never => {
  throw new Error('the server is down');
};

describe('the chart', () => {
  it('opens every call, with the critical value and every measured variable', async () => {
    const { calls, state } = await sit(({ step }) => step === 'opinion/0/seat2' && { vote: 'high' });
    const chart = patientChart(state as ChartSitting);
    expect(calls).toHaveLength(8);
    for (const { messages } of calls) expect(messages[1]!.content.slice(0, chart.length)).toBe(chart);
    expect(chart).toMatch(/Critical values: Potassium 9 mmol\/L at hour 47[^]*Not measured: /);
    for (const { variable, last } of state.evidence!.courses!)
      if (variable !== 'shock_index') expect(chart).toContain(`@${Math.round(last.hour)}`);
  });

  it('offers no low number, low band or idle passage beside a critical value, and ends by asking about it', async () => {
    const { calls } = await sit();
    for (const { text } of calls) {
      expect(text).toMatch(
        /2.8%, which understates[^]*\("medium" if the risk of death is 10-30%, "high"[^]*potassium 9[^\n]*\?\s*$/,
      );
      expect(text).toMatch(/^Sodium .* normal$/m);
      expect(/^P\d/m.test(text)).toBe(text.includes('You are the Metabolic doctor'));
    }
  });

  it('gives the first, worst and last value, and the support', async () => {
    const stay = charted(clinicalStay('well'), {
      lactate: [
        [0, 3],
        [8, 14],
        [20, 6],
        [48, 2.4],
      ],
      norepinephrine: [[5, 0.3]],
    });
    const { prompt } = await sit(undefined, { stay });
    expect(prompt('leader/0')).toContain('Lactate mmol/L 3@0 14@8 2.4@48 high');
    expect(prompt('leader/0')).toContain('Support: norepinephrine 0.3 µg/kg/min (since hour 5)');
  });

  it('says what has changed since the panel last sat', async () => {
    const critical = [{ variable: 'lactate', value: 8 }];
    const previous = { hour: 24, risk: 0.049, critical, support: ['mechanical_ventilation'] };
    const { prompt } = await sit(undefined, { stay: { ...clinicalStay('lethal-k'), previous } });
    expect(prompt('opinion/0/seat1')).toContain(
      'at hour 24 (the risk was 4.9%, lactate was 8): newly critical: potassium; no longer critical: lactate; stopped: mechanical ventilation.',
    );
  });

  it('holds no risk where the data are insufficient, and nor does what the panel says', async () => {
    const stay = { ...stayWith(), observations: [{ variable: 'heart_rate', hour: 1, value: 80 }] };
    const { calls, report } = await sit(() => ({ report: 'Little is known. The risk is low.' }), { stay });
    expect(calls.map(({ text }) => text).join()).not.toContain('%');
    expect(report).toContain('Little is known.');
    expect(report).not.toMatch(/\blow\b/);
  });

  it("leaves the paper's and the baselines' pinned prompts as they were", () => {
    const names = (scenario: Scenario) => Object.keys(pinsFor({ ...scenario, chat: scriptedPort() }).prompts!);
    expect(names({ version: 1 }).join()).not.toContain('chart');
    for (const options of [PRESETS.paper, PRESETS['zero-shot']])
      expect(names({ options })).toEqual(names({ version: 1 }));
  });
});

describe('a number in a text', () => {
  let check: ReturnType<typeof textCheck>;
  let chart: string;
  beforeAll(async () => {
    const stay = charted(
      clinicalStay('lethal-k'),
      {
        lactate: [
          [0, 1.2],
          [8, 14],
          [48, 2.4],
        ],
        wbc: [[0, 9.9]],
        fio2: [[47, 0.6]],
        platelets: [[0, 45]],
        oxygen_saturation: [
          [0, 95],
          [48, 95],
        ],
        gcs_total: [
          [0, 7],
          [48, 7],
        ],
      },
      { age: 71 },
    );
    const passages = [{ text: 'A lactate above 2 marks shock, with a mortality of 40%.' }];
    const state = (await sit(undefined, { stay, passages })).state as ChartSitting;
    check = textCheck(state, opinionBrief(state, state.assignment.seats[0]!, 1).sources);
    chart = patientChart(state);
  });

  it.each([
    'Lactate peaked at 14 mmol/L at hour 8, then fell to 2.4.',
    'Lactate 14@8, and potassium is dangerously high at 9.0, above 6.2.',
    'K+ 9 in a 71-year-old, with WBC 9.9 ×10⁹/L and platelets of 45,000.',
    'SpO2 95% on 60% FiO2. GCS 7/15.',
    'High risk despite SpO2 95%, likely from sepsis.',
    'The risk of 2.8% (about 3%) is too low.',
    'A lactate above 2 has a mortality of 40%.',
    'Lactate fell over 40 hours.',
    '1. A 12-lead ECG. 2. Vitamin B12 and PaO2.',
    'Potassium is nine, and lactate was fourteen at hour eight, then two point four.',
    'Potassium is one of two problems, and lactate rose over three readings.',
    'Keep MAP above 65 mmHg, and aim for an SpO2 of 94-98%.',
    'Potassium 9 (normal range 3.5-5.0), with a GCS below 10.',
  ])('is supported in "%s"', (text) => {
    expect(check(text)).toMatchObject({ text, unsupported: [] });
  });

  it.each([
    ['Lactate 9.9 is the cause.', 'Lactate 9.9'],
    ['The lactate is now very high at 9.9 mmol/L.', 'lactate is now very high at 9.9'],
    ['Lactate 9.', 'Lactate 9'],
    ['Potassium 3,3 is normal.', 'Potassium 3,3'],
    ['Lactate 14 at hour 30.', 'Lactate 14 at hour 30'],
    ['Troponin 14.', 'Troponin 14'],
    ['It is 95% fatal.', 'It is 95% fatal'],
    ['Mortality is 95 percent.', 'Mortality is 95 percent'],
    ['A SOFA score of 19.', 'SOFA score of 19'],
    ['As Smith 2020 says.', 'As Smith 2020 says'],
    ['An INR of 3.77.', 'INR of 3.77'],
  ])('is unsupported in "%s"', (text, quote) => {
    expect(check(text).unsupported).toEqual([quote]);
    expect(withoutUnsupported(check(text).text)).not.toContain(/[\d.,]*\d(?=\D*$)/.exec(quote)![0]);
  });

  it.each([
    ['The lactate is nine point nine.', 'lactate is nine point nine'],
    ['It is ninety-five percent fatal.', 'It is ninety-five percent fatal'],
    ['A SOFA score of nineteen.', 'SOFA score of nineteen'],
    ['Heart rate one hundred and forty.', 'Heart rate one hundred and forty'],
    ['Keep MAP above 35.', 'MAP above 35'],
    ['MAP is below 65.', 'MAP is below 65'],
  ])('is unsupported in "%s", and is kept from colleagues', (text, quote) => {
    expect(check(text).unsupported).toEqual([quote]);
    expect(check(withoutUnsupported(check(text).text)).unsupported).toEqual([]);
  });

  it('may be a time to wait, in advice only', () => {
    const text = 'Repeat the potassium in 37 minutes.';
    expect([check(text, true).unsupported, check(text).unsupported]).toEqual([[], ['potassium in 37']]);
  });

  it('is supported wherever it is copied from the chart', () => {
    expect(chart.split('\n').flatMap((line) => check(line).unsupported)).toEqual([]);
  });

  it('only ever gains a mark', () => {
    const word = fc.constantFrom(
      ...'lactate 9.9 14 % at hour , . 1,200 risk ( ) / - K nine point'.split(' '),
      ' ',
      ' ',
    );
    fc.assert(
      fc.property(fc.array(word), (words) => {
        const text = words.join('').replace(/ +/g, ' ').trim();
        expect(check(text).text.replaceAll(' [unsupported]', '')).toBe(text);
      }),
      { seed: 1 },
    );
  });
});

describe('what is unsupported', () => {
  const INVENTED = { reason: 'Lactate 9.9, and 95% fatal per P8.' };

  it('is asked for again once, then marked and quoted, and reaches no colleague', async () => {
    const { steps, prompt, report, warnings } = await sit(({ step }) => step.startsWith('opinion/0/seat1') && INVENTED);
    expect(steps.filter((step) => step.includes('seat1'))).toEqual(['opinion/0/seat1', 'opinion/0/seat1/again']);
    expect(prompt('opinion/0/seat1/again')).toMatch(/not shown this: "Lactate 9.9", ".*95% fatal", "P8"/);
    expect(report).toContain('Lactate 9.9 [unsupported], and 95% [unsupported] fatal per [unsupported citation].');
    expect(warnings).toEqual([expect.stringMatching(/Hemodynamic wrote "Lactate 9.9", ".*95% fatal", "P8"/)]);
    expect(prompt('leader/0')).not.toMatch(/9\.9|95%|P8/);
  });

  it('leaves no trace in the result where the second answer is sound', async () => {
    const { report, warnings } = await sit(
      ({ step }) => step === 'leader/0' && { check: 'Repeat the lactate of 9.9.' },
    );
    expect([report.includes('9.9'), warnings]).toEqual([false, []]);
  });

  it.each([
    ['is no JSON', () => 'Sorry.'],
    ['never comes', down],
  ])('stands, marked, where the second answer %s', async (_, again) => {
    const { report, calls } = await sit(({ step }) =>
      step === 'leader/0/again' ? again() : { report: INVENTED.reason },
    );
    expect(report).toContain('Leader: Lactate 9.9 [unsupported]');
    expect(calls).toHaveLength(5);
  });
});

it("puts a finding's words and a passage's title in place of their ids", async () => {
  const { report, state, warnings } = await sit(
    ({ step, text }) =>
      step.startsWith('opinion') && /^F1 /m.test(text) && { reason: `See [F1] and ${/^P\d+/m.exec(text)![0]}.` },
  );
  expect(report).toContain('See [potassium 9 mmol/L at hour 47] and “Note 0”.');
  expect(report).not.toMatch(/\b[FP]\d+\b/);
  expect([state.opinions.flatMap(({ citations }) => citations), warnings]).toEqual([['F1', 'passage0'], []]);
});

it('marks the id of a finding that the writer was not shown', async () => {
  const { report } = await sit(() => ({ report: 'See F1.' }));
  expect(report).toContain('Leader: See [potassium 9 mmol/L at hour 47] [unsupported citation].');
});

it('cannot talk a critical value away', async () => {
  const { report, state } = await sit(() => ({ report: 'The potassium is an artefact.' }));
  expect(state.prediction).toMatchObject({ urgency: 'now', critical: [{ variable: 'potassium', value: 9 }] });
  expect(report).toContain("Only the model's numbers and citations are checked.");
  expect(state.prediction).toMatchObject({ panelVerdict: 'medium', discordant: true });
  expect(report).toMatch(
    /^Critical now: Potassium 9[^]*artefact.\nWhatever the panel says, this is critical: potassium 9/,
  );
});

it('asks for a second vote in the words of the first, and tells the stance from it', async () => {
  const { prompt, state } = await sit(({ step }) => step.endsWith('seat2') && { vote: 'high' });
  expect(prompt('opinion/1/seat2')).toContain('vote ("medium" if the risk of death is 10-30%, "high" if 30% or more)');
  expect(
    state.opinions
      .filter(({ round }) => round === 1)
      .map(({ vote, stance }) => `${vote} ${stance}`)
      .sort(),
  ).toEqual(['high disagree', 'low agree', 'low agree']);
});

it('lets the leader keep its advice, and lets all read dissent in full', async () => {
  const dissent = `${'The heart may stop. '.repeat(40)}That is my last word.`;
  const { prompt, report } = await sit(({ step }) =>
    step === 'leader/0'
      ? { report: 'Hyperkalaemia.', check: 'Obtain an ECG now', doubt: 'It hardly knows such a potassium' }
      : step.endsWith('seat2') && { reason: dissent, vote: 'high' },
  );
  for (const step of ['leader/0', 'opinion/1/seat1', 'leader/1']) expect(prompt(step)).toContain(dissent);
  expect(prompt('leader/1')).toMatch(/You wrote: "Hyperkalaemia."\n.*"Obtain an ECG now"/);
  expect(report).toMatch(
    /To check:[^]*Obtain an ECG now.\nNot known[^]*may be wrong, says the leader: It hardly knows/,
  );
});

it('reports no remark that says nothing, and no advice that only begins an earlier one', async () => {
  const { report } = await sit(({ step }) =>
    step.startsWith('leader')
      ? { doubt: 'None.', check: step === 'leader/0' ? 'ECG for peaked waves' : 'ECG.' }
      : step.endsWith('seat2') && { vote: 'high' },
  );
  expect(report.match(/(?<=a language model: ).*/g)).toEqual(['ECG for peaked waves.']);
  expect(report).toContain('the votes had stopped moving');
  expect(report).not.toContain('None');
});

describe('a member who cannot answer', () => {
  it.each([
    ['gives no JSON', () => 'And so on, and so on', 3, 'no usable answer in 3 attempts'],
    ['cannot be reached', down, 2, 'the server is down'],
  ])('abstains where it %s, and is not asked in later rounds', async (_, fail, tries, cause) => {
    const { status, state, steps, warnings, report } = await sit(({ step }) =>
      step.includes('seat1') ? fail() : step === 'opinion/0/seat3' && { vote: 'high' },
    );
    expect([status, state.prediction?.rounds]).toEqual(['completed', 1]);
    expect(steps.filter((step) => step.includes('seat1'))).toHaveLength(tries);
    expect(warnings).toEqual([expect.stringContaining(`Hemodynamic abstained in its first opinion: ${cause}`)]);
    expect(report).toContain('Hemodynamic could not answer, and abstained.');
  });

  it('keeps its seat where only one call failed', async () => {
    const { state, warnings } = await sit(({ step }) => step === 'opinion/0/seat1' && down());
    expect([state.opinions.length, warnings]).toEqual([3, []]);
  });

  it('is still heard where it abstains in a later round', async () => {
    const { report } = await sit(({ step }) =>
      step === 'opinion/0/seat1'
        ? { vote: 'high', reason: 'The heart may stop.' }
        : step === 'opinion/1/seat1' && 'No.',
    );
    expect(report).toContain('Hemodynamic: high (firm), then abstained. The heart may stop.');
  });

  it.each([() => 'No.', down])('fails the case together with most of the panel', async (fail) => {
    const { status, state } = await sit(({ step }) => /seat[12]/.test(step) && fail());
    expect([status, state.prediction]).toEqual(['failed', undefined]);
  });

  it('gives way to the median vote, if it is the leader', async () => {
    const { state, warnings } = await sit(({ step }) => (step.startsWith('leader') ? 'No.' : { vote: 'high' }), {
      stay: sampleStay('septic-shock'),
    });
    expect(state.prediction?.panelVerdict).toBe('high');
    expect(warnings).toContainEqual(expect.stringContaining('The leader abstained'));
  });
});
