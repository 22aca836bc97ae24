import fc from 'fast-check';
import { CATALOGUE } from '#ehr/pure';
import { simulate } from '#engine';
import { readPrompts } from '#platform';
import { scriptedModels, scriptedPort } from '#test/scripted-model';
import { syntheticCohort } from '#test/synthetic-cohort';
import { baselineWorkflow, conclusionOf, fitScales, hourlySteps, lessonOf, optionsSchema } from '.';
import { PRESETS, ROLES, trainingWorkflow } from '.';

const stay = { ...syntheticCohort(1)[0].stay, caseId: 'case-4711', patientId: 'mrn-0815' };
const prompts = { ...readPrompts('mortality'), ...readPrompts('baselines') };
const pinsFor = (approach, more = {}) => ({
  settings: optionsSchema.parse(PRESETS[approach]),
  catalogue: CATALOGUE,
  models: scriptedModels(ROLES[approach]),
  prompts,
  warnings: [],
  ...more,
});

/** `say` gives the fields in which a step's answer differs from the scripted one. */
async function deliberate(
  approach,
  say,
  { workflow = baselineWorkflow, input = stay, pins = {}, ports = {} }: any = {},
) {
  const chat = scriptedPort({ answer: (call) => ({ ...call.valid, ...say(call.step) }) });
  const run = await simulate<any, any, any>({
    workflow,
    input,
    pinned: pinsFor(approach, pins),
    ports: { chat, ...ports },
  });
  expect(run.failure).toBeUndefined();
  for (const { text } of chat.calls) expect(text).not.toMatch(/4711|0815/);
  const seen = (key) => chat.calls.findLast(({ step }) => step === key)!.text;
  return { ...run, calls: chat.calls, seen, conclusion: conclusionOf(run.state)! };
}

describe('MDAgents', () => {
  const graded = (complexity, say = (_step): object => ({})) =>
    deliberate('mdagents', (step) => ({ complexity, ...say(step) }));
  const split = (step) => ({ probability: step.endsWith('seat1') ? 0.5 : 0.49 });

  it('gives a simple case to one clinician, with three examples', async () => {
    const { calls, seen, conclusion } = await graded('low', () => ({ probability: 0.3 }));
    expect(calls).toHaveLength(2);
    expect(seen('alone').match(/Outcome:/g)).toHaveLength(3);
    expect(conclusion.probability).toBe(0.3);
  });

  it('stops after 9 calls where nobody writes, although they disagree', async () => {
    const { calls } = await graded('moderate', (step) => ({ ...split(step), messages: [] }));
    expect(calls).toHaveLength(9);
  });

  it('makes 100 calls at most, with no feedback after the last round', async () => {
    const { calls, conclusion } = await graded('moderate', split);
    expect(calls).toHaveLength(100);
    expect(calls.filter(({ step }) => step.endsWith('feedback'))).toHaveLength(4);
    expect(conclusion.rounds).toBe(5);
  });

  it('shows a message to its addressee and the decision maker alone, and stops on equal verdicts', async () => {
    const { calls, seen, conclusion } = await graded('moderate', (step) => ({
      messages: step === 'round1/turn1/seat1' ? [{ to: 'Specialist 3', text: 'Mind the pressure' }] : [],
      probability: step === 'decision' ? 0.7 : step.endsWith('seat1') ? 0.1 : 0.4,
    }));
    const told = calls.filter(({ text }) => text.includes('Mind the pressure')).map(({ step }) => step);
    expect(told).toEqual(['round1/turn2/seat3', 'round1/answer/seat3', 'decision']);
    expect(seen('round0/answer/seat2')).not.toContain('gives 0.1');
    expect(conclusion).toMatchObject({ rounds: 1, probability: 0.7 });
  });

  it('lets three teams build on each other, and the decision maker read every report', async () => {
    const { calls, seen } = await graded('high', (step) => ({ report: `said at ${step}` }));
    expect(calls).toHaveLength(15);
    expect(seen('specialistTeam/assistant2').match(/said at/g)).toHaveLength(1);
    expect(seen('decision').match(/said at/g)).toHaveLength(3);
  });
});

describe('MDTeamGPT', () => {
  const fitted = { formatVersion: 1, approach: 'mdteamgpt', stays: 1, prevalence: 0.2, entries: [crypto.randomUUID()] };
  const store = { perform: async () => ({ recalled: [{ id: 'x', text: 'An old lesson' }], lost: 0 }) };

  it('shows recalled cases in round 1 alone, and then the last two summaries, for 6 rounds at most', async () => {
    const { calls, seen, conclusion } = await deliberate(
      'mdteamgpt',
      (step) => ({ converged: false, synthesis: `of ${step}`, probability: step === 'round6/review' ? 0.66 : 0.1 }),
      { pins: { fitted }, ports: { 'baseline.recall': store } },
    );
    expect(calls).toHaveLength(31);
    expect(calls.filter(({ text }) => text.includes('An old lesson')).map(({ request }) => request.round)).toEqual([
      1, 1, 1,
    ]);
    expect(seen('round4/seat1').match(/of round\d/g)).toEqual(['of round2', 'of round3']);
    expect(seen('round4/review')).not.toContain('Heart rate');
    expect(conclusion).toMatchObject({ rounds: 6, probability: 0.66 });
  });

  it('asks triage again where it names a specialty twice', async () => {
    const choices = [Array(3).fill('neurology'), ['neurology', 'pharmacy', 'radiology', 'pathology']];
    const { calls, conclusion } = await deliberate('mdteamgpt', (step) =>
      step === 'triage' ? { specialists: choices.shift() } : { converged: true },
    );
    expect(calls).toHaveLength(2 + 4 + 2);
    expect(conclusion.departments).toHaveLength(4);
  });

  it.each([
    [true, 'correct'],
    [false, 'mistakes'],
  ])('in training, tells only the last reviewer that died is %s, and files the stay under %s', async (died, name) => {
    const { calls, state } = await deliberate('mdteamgpt', () => ({ converged: true, probability: 0.5 }), {
      workflow: trainingWorkflow,
      input: { stay, died },
    });
    expect(calls.filter(({ text }) => /died in|survived/.test(text)).map(({ step }) => step)).toEqual(['lesson']);
    expect(lessonOf(state)).toMatchObject({ store: name, text: expect.stringMatching(died ? /died in/ : /survived/) });
  });
});

describe('EMERGE', () => {
  const summarising = (values) => {
    const observations = values.map((value, hour) => ({ variable: 'heart_rate', hour, value }));
    const scales = [{ variable: 'heart_rate', mean: 80, deviation: 10, median: 80 }];
    const ports = {
      'baseline.diseases': { perform: async () => ({ diseases: [{ name: 'sepsis', edges: ['fever'] }] }) },
      search: { perform: async () => ({ passages: [{ text: 'Organ failure from infection.' }] }) },
    };
    const input = { stay: { ...stay, observations }, scales };
    return deliberate('emerge', () => ({ summary: 'Unwell.' }), { workflow: trainingWorkflow, input, ports });
  };

  it('summarises each finding once, with what was retrieved, in one call of 512 tokens at most', async () => {
    const { calls, state, events } = await summarising([101, 130, 59]);
    expect(events[1].payload).toContain('"findings":["tachycardia","bradycardia"]');
    expect(calls.map(({ request }) => request.maxOutputTokens)).toEqual([512]);
    expect(calls[0].text).toMatch(/:\nHeart rate too high\nHeart rate too low\n\n.*sepsis.*fever.*Organ failure/s);
    expect(lessonOf(state)).toEqual({ summary: 'Unwell.' });
  });

  it('makes no call where every value is within two standard deviations', async () => {
    const { calls, state } = await summarising([100, 60]);
    expect(calls).toEqual([]);
    expect(lessonOf(state)).toEqual({ summary: prompts['emerge-no-findings'].trim() });
  });
});

describe("a network's input", () => {
  const stayOf = (points, fromHour = 0) => ({
    ...stay,
    fromHour,
    observations: points.map(([hour, value, variable = 'heart_rate']) => ({ variable, hour: hour + fromHour, value })),
  });

  it('has a column for each variable that varied in training', () => {
    const training = stayOf([
      [0, 60],
      [0, 70, 'weight'],
      [1, 60],
      [1, 70, 'weight'],
      [2, 120],
      [3, 5, 'ph'],
      [4, 6, 'ph'],
    ]);
    const scales = fitScales([training], ['heart_rate', 'weight', 'glucose']);
    expect(scales).toEqual([{ variable: 'heart_rate', mean: 80, deviation: Math.sqrt(800), median: 60 }]);
  });

  it("holds each hour's last value and fills in nothing, wherever the window begins", () => {
    const scales = [{ variable: 'heart_rate', mean: 80, deviation: 2, median: 80 }];
    const quarters = fc.uniqueArray(fc.integer({ min: 0, max: 4 * 48 }));
    const property = fc.property(quarters, fc.nat(100), (times, fromHour) => {
      const points = times.sort((a, b) => a - b).map((time) => [time / 4, 82 + 2 * time]);
      const { values, mask } = hourlySteps(stayOf(points, fromHour), scales);
      const lastIn = (step) => times.findLast((time) => Math.min(47, time >> 2) === step);
      const expected = Array.from({ length: 48 }, (_, step) => (lastIn(step) ?? -1) + 1);
      expect([[...values], [...mask]]).toEqual([expected, expected.map(Math.sign)]);
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });
});
