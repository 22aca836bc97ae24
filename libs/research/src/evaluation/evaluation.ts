import { compareText } from '#engine';
import {
  committeeReport,
  curvesOf,
  decisionCurve,
  FEW_DEATHS,
  mean,
  pairedPerformance,
  patientKey,
  performanceByHour,
  performanceOf,
  usualThresholds,
  type BootstrapOptions,
  type CommitteeReport,
  type CurvePoint,
  type Curves,
  type Group,
  type Scorecard,
  type ScoredStay,
} from '#evaluation/pure';
import { isFused, isMortality, panelOf, type ArmRun, type HourRun } from './arm';
import { exclusionsOf } from './cohort';
import type { ScoredCase } from './scored-case';

export interface TokenUse {
  /** The paper's AR1PT and AR2PT, over the cases that ran that round. NaN where none did. */
  readonly ar1pt: number;
  readonly ar2pt: number;
  readonly perCase: number;
  readonly mostPerCase: number;
  readonly callsPerCase: number;
}

type Count =
  'scored' | 'deaths' | 'failed' | 'convened' | 'fused' | 'dissent' | 'seenInTraining' | keyof ArmRun['leftovers'];

export interface ArmEvaluation extends CommitteeReport {
  readonly name: string;
  readonly bundle: string;
  readonly panel: string;
  readonly counts: Readonly<Record<Count, number>>;
  /** The risk that users get comes first. */
  readonly predictors: readonly (Group & { readonly curves: Curves })[];
  /** The fused risk less the experts-only head. Absent where no report had a part. */
  readonly reportAdds?: Scorecard;
  readonly byHour: readonly (Group & { readonly hour: number })[];
  readonly meanRounds: number;
  readonly tokens: TokenUse;
  readonly warnings: readonly string[];
  /** The decision curve of acting on every case. */
  readonly actOnAll: readonly CurvePoint[];
}

export interface Comparison {
  readonly name: string;
  readonly baseline: string;
  readonly cases: number;
  readonly difference: Scorecard;
  readonly tokensPerCase: number;
  /** As a share of the baseline's. NaN where that spent none. */
  readonly tokensSaved: number;
}

/** What `eval` writes as JSON, where an undefined figure is null. It names no case, since erasure cannot reach it. */
export interface Evaluation {
  readonly formatVersion: 1;
  readonly bootstrap: Required<BootstrapOptions>;
  readonly arms: readonly ArmEvaluation[];
  /** Each further arm less the first. */
  readonly comparisons: readonly Comparison[];
}

type RiskOf = (scored: ScoredCase) => number | undefined;

const outcomesOf = (cases: readonly ScoredCase[]): boolean[] => cases.map(({ died }) => died);

/** A failed case stays in, at the training data's death rate: a risk that knows nothing of the patient. */
function staysOf(run: ArmRun, cases: readonly ScoredCase[], riskOf: RiskOf = ({ risk }) => risk): ScoredStay[] {
  return cases.map((scored) => {
    const { died, profile, sofa } = scored;
    return { risk: riskOf(scored) ?? run.pins.bundle.prevalence, died, patient: patientKey(scored), profile, sofa };
  });
}

/** The risks that users get, as the statistics take them. */
export const scoredStays = (run: ArmRun, cases = run.cases): ScoredStay[] => staysOf(run, byCaseId(cases));

/** So that the intervals do not depend on the order of the files. */
const byCaseId = (cases: readonly ScoredCase[]): ScoredCase[] =>
  cases.toSorted((a, b) => compareText(a.caseId, b.caseId));

function paired(stays: readonly ScoredStay[], baseline: readonly ScoredStay[], options: BootstrapOptions): Scorecard {
  const pairs = stays.map((stay, index) => ({ ...stay, baseline: baseline[index]!.risk }));
  return pairedPerformance(pairs, options);
}

function predictorsOf(run: ArmRun): [name: string, cases: readonly ScoredCase[], riskOf: RiskOf][] {
  const { cases, pins } = run;
  const completed = cases.filter(({ error }) => error === undefined);
  const convened = cases.filter((scored) => scored.convened);
  const experts = [...new Set(cases.flatMap((scored) => Object.keys(scored.experts)))];
  const headline =
    !isMortality(pins) || pins.settings.method !== 'panel'
      ? "model's risk"
      : isFused(run)
        ? 'fused risk'
        : 'risk (experts only)';
  return [
    [headline, cases, ({ risk }) => risk],
    ['  completed cases only', completed.length < cases.length ? completed : [], ({ risk }) => risk],
    ['experts-only head', isMortality(pins) ? cases : [], ({ expertsRisk }) => expertsRisk],
    ["panel's own vote", convened, ({ panelRisk }) => panelRisk],
    ...experts.map((name): [string, readonly ScoredCase[], RiskOf] => [name, cases, (scored) => scored.experts[name]]),
  ];
}

function tokenUseOf(cases: readonly ScoredCase[]): TokenUse {
  const inRound = (round: number): number =>
    mean(cases.flatMap(({ doctorPromptTokens }) => doctorPromptTokens[round] ?? []));
  const totals = cases.map(({ promptTokens, completionTokens }) => promptTokens + completionTokens);
  return {
    ar1pt: inRound(1),
    ar2pt: inRound(2),
    perCase: mean(totals),
    mostPerCase: totals.reduce((most, total) => Math.max(most, total), 0),
    callsPerCase: mean(cases.map(({ calls }) => calls)),
  };
}

function hourWarnings({ hour, cases, leftovers: { rejected } }: HourRun): (string | false)[] {
  const failed = cases.filter(({ error }) => error !== undefined).length;
  return [
    cases.length === 0 && `No stay could be scored at hour ${hour}.`,
    failed + rejected.length > 0 &&
      `At hour ${hour}, ${failed} failed and were scored at the base rate, and ${rejected.length} were rejected.`,
  ];
}

function warningsOf(
  run: ArmRun,
  { scored, deaths, failed, rejected, unlabelled, repeated, ...excluded }: ArmEvaluation['counts'],
): string[] {
  const baseRate = run.pins.bundle.prevalence.toFixed(3);
  const rarer = Math.min(deaths, scored - deaths);
  return [
    run.seenInTraining > 0 &&
      `${run.seenInTraining} of the ${scored} cases were in the training data, so these figures are too good.`,
    failed > 0 && `Failed, and scored at the base rate of ${baseRate}: ${failed} of ${scored} cases.`,
    rejected > 0 && `Cases rejected, and not scored: ${rejected}.`,
    ...exclusionsOf(excluded).map((text) => `${text}.`),
    unlabelled > 0 && `Cases with no label, and not deliberated: ${unlabelled}.`,
    repeated > 0 && `Cases that repeat an earlier id, and were not scored again: ${repeated}.`,
    rarer === 0 && 'Every case has the same outcome, so discrimination is undefined.',
    rarer > 0 && rarer < FEW_DEATHS && `With deaths in ${deaths} of ${scored} cases, the figures are very uncertain.`,
    ...(run.hours ?? []).flatMap(hourWarnings),
    run.cases.some(({ usageMissing }) => usageMissing) &&
      'The endpoint did not report all its usage, so the token counts are too low.',
    run.cases.some(({ convened }) => convened) &&
      !run.pins.bundle.heads.some(({ panel }) => panel === panelOf(run)) &&
      'The bundle has no head for this panel, so nothing that the panel does can change the risk.',
    ...run.pins.warnings,
  ].filter((warning) => typeof warning === 'string');
}

function evaluateArm(run: ArmRun, options: BootstrapOptions, thresholds?: readonly number[]): ArmEvaluation {
  const { name, cases, pins, leftovers, seenInTraining } = run;
  const count = (test: (scored: ScoredCase) => unknown): number => cases.filter(test).length;
  const counts = {
    ...leftovers,
    rejected: leftovers.rejected.length,
    scored: cases.length,
    deaths: count(({ died }) => died),
    failed: count(({ error }) => error !== undefined),
    convened: count(({ convened }) => convened),
    fused: count(({ riskSource }) => riskSource === 'experts+report'),
    dissent: count(({ dissent }) => dissent),
    seenInTraining,
  };
  const predictors = predictorsOf(run)
    .filter(([, members]) => members.length > 0)
    .map(([title, members, riskOf]) => {
      const rows = staysOf(run, members, riskOf);
      const risks = rows.map(({ risk }) => risk);
      return { name: title, ...performanceOf(rows, options), curves: curvesOf(outcomesOf(members), risks) };
    });
  const stays = staysOf(run, cases);
  const hourly = (run.hours ?? []).flatMap(({ hour, cases }) =>
    scoredStays(run, cases).map((stay) => ({ ...stay, hour })),
  );
  const expertsOnly = staysOf(run, cases, ({ expertsRisk }) => expertsRisk);
  return {
    name,
    bundle: pins.bundle.id,
    panel: (!isMortality(pins) || pins.settings.convene === 'never') && !pins.models ? 'none' : panelOf(run),
    counts,
    predictors,
    ...(counts.fused > 0 && { reportAdds: paired(stays, expertsOnly, options) }),
    ...committeeReport(stays, thresholds ?? usualThresholds(pins.bundle.bands), options),
    byHour: performanceByHour(hourly, options),
    meanRounds: mean(cases.flatMap(({ convened, rounds }) => (convened ? (rounds ?? []) : []))),
    tokens: tokenUseOf(cases),
    warnings: warningsOf(run, counts),
    actOnAll: decisionCurve(
      outcomesOf(cases),
      cases.map(() => 1),
    ),
  };
}

function compare(run: ArmRun, baseline: ArmRun, options: BootstrapOptions): Comparison {
  const byId = new Map(baseline.cases.map((scored) => [scored.caseId, scored]));
  const own = run.cases.filter(({ caseId }) => byId.has(caseId));
  const theirs = own.map(({ caseId }) => byId.get(caseId)!);
  const [spent, before] = [tokenUseOf(own).perCase, tokenUseOf(theirs).perCase];
  return {
    name: run.name,
    baseline: baseline.name,
    cases: own.length,
    difference: paired(staysOf(run, own), staysOf(baseline, theirs), options),
    tokensPerCase: spent - before,
    tokensSaved: before > 0 ? 1 - spent / before : NaN,
  };
}

export function evaluate(
  runs: readonly ArmRun[],
  bootstrap: Required<BootstrapOptions>,
  thresholds?: readonly number[],
): Evaluation {
  const ordered = runs.map((run) => ({ ...run, cases: byCaseId(run.cases) }));
  return {
    formatVersion: 1,
    bootstrap,
    arms: ordered.map((run) => evaluateArm(run, bootstrap, thresholds)),
    comparisons: ordered.slice(1).map((run) => compare(run, ordered[0]!, bootstrap)),
  };
}
