import { auroc } from '#evaluation/pure';
import { PRESETS } from '#mortality/rules';
import { BUNDLE, deliberate, pinsFor } from '#test/mortality';
import { scriptedPort } from '#test/scripted-model';
import { refuseUnfusedAblations, type ArmRun } from './arm';
import { noLeftovers } from './cohort';
import { evaluate } from './evaluation';
import { htmlPage } from './html-page';
import { scoredCase, type ScoredCase } from './scored-case';

const BOOTSTRAP = { resamples: 30, seed: 1 };

const cases = Array.from({ length: 20 }, (_, index): ScoredCase => {
  const risk = (index + 1) / 25;
  return {
    caseId: `stay-${String(index).padStart(2, '0')}`,
    died: index > 15 || index === 9,
    profile: { age: 40 + index * 2, sex: index % 2 ? 'male' : 'female', careUnit: '<b>east</b>' },
    risk,
    riskSource: 'experts+report',
    sofa: index < 18 ? { total: 20 - index, parts: {}, missing: ['cns'] } : undefined,
    expertsRisk: risk,
    experts: { retain: 1 - risk },
    convened: index >= 10,
    panelRisk: index >= 10 ? risk : undefined,
    rounds: 1,
    dissent: false,
    calls: 8,
    promptTokens: 900,
    completionTokens: 100,
    doctorPromptTokens: index === 0 ? [700, 500, 300] : index === 1 ? [700, 600] : [700],
    usageMissing: false,
  };
});

const runOf = (name: string, changes: Partial<ArmRun> = {}): ArmRun => ({
  name,
  pins: pinsFor({}),
  cases,
  leftovers: noLeftovers(),
  seenInTraining: 0,
  ...changes,
});

it('scores each predictor on its own risks, and the panel only where it sat', () => {
  const [arm] = evaluate([runOf('a')], BOOTSTRAP).arms;
  const whole = auroc(
    cases.map(({ died }) => died),
    cases.map(({ risk }) => risk!),
  );
  expect(arm!.predictors.map(({ name, cases, metrics }) => [name, cases, metrics.auroc.value])).toEqual([
    ['risk (experts only)', 20, whole],
    ['experts-only head', 20, whole],
    ["panel's own vote", 10, 1],
    ['retain', 20, expect.closeTo(1 - whole)],
  ]);
  expect(arm!.subgroups.map(({ name, cases }) => `${name} ${cases}`)).toEqual([
    'sex: female 10',
    'sex: male 10',
    'age: under 45 3',
    'age: 45-64 10',
    'age: 65-79 7',
    'unit: <b>east</b> 20',
  ]);
  expect(arm!.tokens).toMatchObject({ ar1pt: 550, ar2pt: 300, perCase: 1000 });
});

it('compares with SOFA on the cases that have one, and flags from where the bands begin', () => {
  const [arm] = evaluate([runOf('a')], BOOTSTRAP).arms;
  // Of 3 deaths and 15 survivors, one death ranks under 6 survivors.
  expect(arm!.againstSofa).toMatchObject({
    cases: 18,
    meanMissingParts: 1,
    risk: { auroc: { value: expect.closeTo(39 / 45) } },
    sofa: { auroc: { value: expect.closeTo(6 / 45) } },
    difference: { auroc: { value: expect.closeTo(33 / 45) } },
  });
  expect(arm!.thresholds.map(({ threshold }) => threshold)).toContain(BUNDLE.bands[2]!.from);
  expect(evaluate([runOf('a')], BOOTSTRAP, [0.6]).arms[0]!.thresholds).toMatchObject([
    { flagRate: { value: 6 / 20 }, sensitivity: { value: 4 / 5 }, positivePredictiveValue: { value: 4 / 6 } },
  ]);
});

it('scores each hour on its own stays, by patient, and names an hour that has none', () => {
  const later = cases.slice(10).map((scored, index) => ({ ...scored, patientId: `p${index % 4}` }));
  const hours = [later, []].map((cases, day) => ({ ...runOf('a', { cases }), hour: 72 + 24 * day }));
  const [arm] = evaluate([runOf('a', { hours })], BOOTSTRAP).arms;
  expect(arm!.byHour).toMatchObject([
    { hour: 72, cases: 10, patients: 4, deaths: 4, metrics: { auroc: { value: 1 } } },
  ]);
  expect(arm!.warnings).toContain('No stay could be scored at hour 96.');
});

it('keeps a failed case in the figures, where it costs the model', () => {
  const failing = cases.map((scored, index) =>
    index === 19 ? { ...scored, risk: undefined, error: 'no answer' } : scored,
  );
  const { arms, comparisons } = evaluate([runOf('sound'), runOf('failing', { cases: failing })], BOOTSTRAP);
  expect(arms[1]!.counts).toMatchObject({ scored: 20, failed: 1 });
  expect(arms[1]!.predictors.slice(0, 2).map((row) => row.cases)).toEqual([20, 19]);
  expect(comparisons[0]!.difference.auroc.value).toBeLessThan(-0.1);
});

it('pairs cases by id, whatever their order', () => {
  const thrifty = cases.map((scored) => ({ ...scored, promptTokens: 150 })).reverse();
  const { arms, comparisons } = evaluate([runOf('a'), runOf('b', { cases: thrifty })], BOOTSTRAP);
  expect(comparisons[0]).toMatchObject({ tokensSaved: 0.75, difference: { auprc: { low: 0, high: 0 } } });
  expect(arms[1]!.predictors).toEqual(arms[0]!.predictors);
});

it('writes a page that names no case and escapes what a site wrote, even with one outcome only', () => {
  const survivors = runOf('a', { cases: cases.slice(0, 5), seenInTraining: 2 });
  const page = htmlPage(evaluate([survivors, runOf('b')], BOOTSTRAP));
  expect(page).toMatch(/2 of the 5 cases were in the training data[^]*discrimination is undefined/);
  expect(page).not.toMatch(/<b>|stay-0|NaN|Infinity/);
});

it("counts only the doctors' accepted calls towards AR1PT", async () => {
  const chat = scriptedPort({
    answer: ({ step, attempt, valid }) =>
      step === 'opinion/1/seat1' && attempt === 1
        ? 'not JSON'
        : { ...(valid as object), verdict: 'high', vote: 'low', answer: 'agree' },
  });
  const run = await deliberate({ chat });
  const scored = scoredCase(run as any, false);
  const accepted = run.events
    .map(({ data }) => data as any)
    .filter((data) => data.step?.startsWith('opinion/1') && !data.rejected);
  expect(scored.calls).toBe(9);
  expect(scored.doctorPromptTokens).toHaveLength(2);
  expect(scored.doctorPromptTokens[1]).toBeCloseTo(
    accepted.reduce((sum, { result }) => sum + result.usage.prompt, 0) / 3,
  );
});

describe('a comparison', () => {
  const armOf = (name: string, fitted: boolean, options = PRESETS[name]) => {
    const pins = pinsFor({ options });
    const heads = fitted
      ? [{ id: 'a', panel: 'rules', variant: pins.variant, encoder: 'e', experts: [], fields: [], stays: 1 }]
      : [];
    return { name, pins: { ...pins, bundle: { ...BUNDLE, heads }, reportEncoder: { id: 'e' } as any } };
  };

  it('is refused where an ablation has no head', () => {
    expect(() => refuseUnfusedAblations([armOf('paper', true), armOf('without-rd', false)])).toThrow(
      /under without-rd .* no part in the risk/,
    );
  });

  it('goes on with heads, with a baseline that has no panel, and where the reports are the same', () => {
    expect(() => {
      refuseUnfusedAblations([armOf('paper', true), armOf('without-rd', true)]);
      refuseUnfusedAblations([armOf('paper', true), armOf('retain', false)]);
      refuseUnfusedAblations([armOf('default', false), armOf('uncertain', false, { convene: 'uncertain' })]);
    }).not.toThrow();
  });
});
