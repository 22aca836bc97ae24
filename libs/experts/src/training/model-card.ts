import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { findVariable } from '#ehr/pure';
import { sum, wilson } from '#evaluation/pure';
import type { Bundle } from '../bundle/bundle';
import { writeJson } from '../bundle/json-file';
import type { BundleSummary } from '../pure';
import { type Figures, FIGURES_FILE, type Habit, type Measurement, type Score } from './figures';
import { code, codes, fixed, percent, signed, table, whole } from './markdown';
import { recalibrationSection } from './recalibration-card';
import { sanitySection } from './sanity-card';
import { tripodSection } from './tripod-card';

export const CARD_FILE = 'MODEL_CARD.md';

const SMALL_COHORT = 1000;
/** A change in mean risk that makes a variable's mere presence worth a warning. */
const NOTABLE_SHIFT = 0.01;
/** A gain in AUROC below this is within what another seed would give. */
const NOTABLE_GAIN = 0.002;

function scoreTable(title: string, scores: readonly Score[]): string {
  const ranged = (score: Score, key: 'auroc' | 'auprc'): string =>
    fixed(score[key], 4) + (score.intervals ? ` (${score.intervals[key].map((end) => fixed(end)).join(' to ')})` : '');
  return table(
    [title, 'stays', 'died', 'mean risk', 'AUROC', 'AUPRC', 'min(+P, Se)', 'Brier', 'calibration error'],
    scores.map((score) => [
      score.name,
      whole(score.stays),
      percent(score.deaths / score.stays),
      percent(score.meanRisk),
      ranged(score, 'auroc'),
      ranged(score, 'auprc'),
      ...[score.minPrecisionRecall, score.brier, score.calibrationError].map((value) => fixed(value, 4)),
    ]),
  );
}

function calibrationTable(scores: readonly Score[]): string {
  const ranged = ([value = null, ...ends]: readonly (number | null)[]): string =>
    value === null ? 'n/a' : `${fixed(value, 2)} (${ends.map((end) => fixed(end, 2)).join(' to ')})`;
  const hasLines = scores.some(({ line }) => line);
  return table(
    ['calibration', 'deaths', 'observed over expected', ...(hasLines ? ['intercept', 'slope'] : [])],
    scores.map(({ name, stays, deaths, meanRisk, line }) => {
      const { low, high } = wilson(deaths, stays);
      const ratio = meanRisk ? [deaths / stays, low, high].map((share) => share / meanRisk) : [];
      return [name, whole(deaths), ...[ratio, ...(line ? [line.intercept, line.slope] : [])].map(ranged)];
    }),
  );
}

function measurementTables({ models, scenarios, subgroups }: Measurement): string[] {
  return [
    scoreTable('model', models),
    scoreTable('given only', scenarios),
    scoreTable('subgroup', subgroups),
    calibrationTable([...models.slice(-1), ...subgroups]),
  ];
}

/** With what follows from flagging each band and those above it. */
function bandTable(bands: BundleSummary['bands']): string {
  const staysFrom = (rank: number): number => sum(bands.slice(rank).map(({ stays }) => stays));
  const deathsFrom = (rank: number): number =>
    sum(bands.slice(rank).map(({ stays, observedMortality }) => stays * (observedMortality ?? 0)));
  const share = (part: number, all: number): string => percent(all > 0 ? part / all : null);
  return table(
    ['band', 'risk from', 'stays', 'died', 'flagged from here up', 'sensitivity', 'positive predictive value'],
    bands.map((band, rank) => [
      band.name,
      percent(band.from),
      whole(band.stays),
      percent(band.observedMortality),
      share(staysFrom(rank), staysFrom(0)),
      share(deathsFrom(rank), deathsFrom(0)),
      share(deathsFrom(rank), staysFrom(rank)),
    ]),
  );
}

function dataSection({ summary, manifest }: Bundle, figures: Figures): string[] {
  const uses = {
    experts: 'experts, calibration and the head for the rules panel',
    fusion: 'kept for the heads of other panels',
    test: 'scored only',
  };
  const parts = (['experts', 'fusion', 'test'] as const).filter((part) => figures.parts[part].stays > 0);
  return [
    '## Data',
    figures.notes.trim(),
    table(
      ['part', 'use', 'stays', 'deaths'],
      parts.map((part) => [part, uses[part], whole(figures.parts[part].stays), whole(figures.parts[part].deaths)]),
    ),
    `Parts and folds are split by patient. Inputs: age, sex, care unit, and ${codes(summary.variables)}.`,
    "The bundle holds weights, quantiles and digests of ids, and no patient's row.",
    '## Method',
    `Recipe ${code(summary.recipe)}, seed ${figures.seed}, fitted on ${figures.device === 'cuda' ? 'a GPU' : 'the CPU'}. ` +
      `Experts: ${codes(summary.experts.map(({ name }) => name))}. ` +
      (manifest.blend.danger
        ? 'Values are read as distances from a best range. As a distance grows, the trees and a part of the kernel ' +
          'expert cannot fall, and the networks are penalised for it. The probes below test their blend. '
        : '') +
      (figures.graded
        ? 'Targets are graded by length of stay and later survival. '
        : 'The target is death in hospital alone. ') +
      (figures.augmented
        ? 'Training and calibration include stays cut short and stays with variables withheld.'
        : 'Training and calibration use the stays as recorded, so risks on shorter or thinner stays may be off.'),
  ];
}

function figuresSection({ bands, observed }: BundleSummary, { test, outOfFold, folds }: Figures): string[] {
  return [
    '## Figures',
    'Brackets hold 95% intervals, which take stays as independent. Calibration error is the mean gap between risk and ' +
      'outcome over ten bins of equal width. The tables of shorter stays and of subgroups are for the experts-only head.',
    ...(test ? ['### On the test part', ...measurementTables(test)] : []),
    `### Out of fold (${folds} folds)`,
    'Each stay is scored by experts that did not see it. The calibration was fitted on these same predictions.',
    ...measurementTables(outOfFold),
    bandTable(bands),
    observed
      ? table(
          ['risk from', 'to', 'stays', 'died'],
          observed.map(({ from, to, stays, mortality }) => [
            percent(from),
            percent(to),
            whole(stays),
            percent(mortality),
          ]),
        )
      : '',
  ];
}

function headSection({ heads }: BundleSummary, figures: Figures): string[] {
  const sections = figures.heads.flatMap(({ id, share, outOfFold, test, leastLethalRise }) => {
    const { panel, variant, encoder, stays } = heads.find((head) => head.id === id)!;
    const [expertsOnly = 0, withText = 0, withoutText = 0] = outOfFold.map(({ auroc }) => auroc ?? 0);
    const verdict = (gain: number): string => `${signed(gain, 4)}${gain < NOTABLE_GAIN ? ', which is no gain' : ''}`;
    return [
      `### Panel ${code(panel)}, variant ${code(variant)}`,
      `Fitted on ${whole(stays)} deliberations, with the text encoder ${code(encoder)}. Cross-validation keeps ` +
        `${percent(share)} of its correction. It changes out-of-fold AUROC by ${verdict(withText - expertsOnly)}. ` +
        `The report's embedding accounts for ${verdict(withText - withoutText)}.`,
      leastLethalRise === undefined
        ? ''
        : `With this panel and head, the least rise for a lethal value is ${signed(leastLethalRise, 2)}.`,
      scoreTable('out of fold', outOfFold),
      test.length ? scoreTable('test part', test) : '',
    ];
  });
  return ['## Report-aware heads', ...(sections.length ? sections : ['None. Every panel gets the experts-only risk.'])];
}

function habitSection({ habits, neutralised, unreadWhenVentilated }: Figures): string[] {
  const row = (habit: Habit): string[] => [
    code(habit.variable) + (habit.ventilatedOnly ? ', ventilated stays' : ''),
    ...[habit.shareMeasured, habit.mortalityWith, habit.mortalityWithout].map(percent),
    `${habit.added} ${findVariable(habit.variable)?.displayUnit ?? ''}`.trim(),
    signed(habit.shift),
  ];
  const notable = new Set(habits.flatMap(({ variable, shift }) => (Math.abs(shift) >= NOTABLE_SHIFT ? variable : [])));
  return [
    '## Charting habits',
    'Whether a variable was charted can predict death in one hospital and not in the next. ' +
      'How often a vital sign was charted is never a feature. How often a laboratory test was ordered is one.',
    neutralised.length
      ? `Many stays lack ${codes(neutralised)}. In training these were withheld, or borrowed from other stays, ` +
        'at random, so that their presence says nothing.'
      : '',
    unreadWhenVentilated.length
      ? `Hardly any ventilated training stay has ${codes(unreadWhenVentilated)}, so the experts do not read it in such a stay.`
      : '',
    'Below, stays that lack a variable are given an unremarkable value of it: every hour for a vital sign, otherwise once. ' +
      'The shift in mean risk is the effect of its presence and of that value together.',
    habits.length
      ? table(['variable', 'measured in', 'died with it', 'died without it', 'added', 'shift'], habits.map(row))
      : 'No variable is missing often enough for this audit.',
    notable.size ? `These move the risk by ${NOTABLE_SHIFT} or more: ${codes([...notable])}.` : '',
  ];
}

function limitsSection({ parts, wholeStays }: Figures): string[] {
  const limits = [
    parts.experts.stays < SMALL_COHORT &&
      `${whole(parts.experts.stays)} stays are too few: this bundle shows that the pipeline works, and its risks mean little.`,
    `${percent(wholeStays)} of the training stays ran to the last hours of the 48-hour window. ` +
      (wholeStays > 0.9
        ? 'Patients who died or left earlier were not seen, so a risk given at 6, 12 or 24 hours assumes that the stay will last 48.'
        : 'Where a record ends at death or discharge, its length gives the outcome away: train on stays that outlast the window.'),
    'Calibration holds for the hospitals and years of the training data. Measure it on your own stays with `consilium eval`.',
    'The experts see no diagnosis, drug, procedure, note or limit on treatment.',
    'An attribution says what moved the model, and not what a treatment would do.',
  ];
  return ['## Limits', limits.flatMap((limit) => (limit ? `- ${limit}` : [])).join('\n')];
}

export function cardText(bundle: Bundle, figures: Figures): string {
  const { summary, manifest } = bundle;
  const blocks = [
    `# Model card: ${summary.name.replace(/\s+/g, ' ')}`,
    `Bundle ${code(summary.id)}. \`consilium ${figures.recalibration ? 'recalibrate' : 'train'}\` wrote this card.`,
    '## Intended use',
    'It estimates the risk that an adult in intensive care dies in hospital, from 48 hours of the chart, for ICU ' +
      'clinicians and those who audit their care. It learnt from the first 48 hours of stays, and every figure here ' +
      'is for those: `consilium eval --by-hour` measures it on later windows. ' +
      'It is decision support for research and audit. It is not a medical device, and no ground for limiting care.',
    ...recalibrationSection(figures.recalibration),
    ...dataSection(bundle, figures),
    ...figuresSection(summary, figures),
    ...sanitySection(figures, manifest.blend.danger),
    ...headSection(summary, figures),
    ...habitSection(figures),
    ...limitsSection(figures),
    ...tripodSection(summary, figures),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

/** Writes the figures, and the model card that is made of them. */
export async function writeCard(bundle: Bundle, figures: Figures): Promise<void> {
  await writeJson(join(bundle.folder, FIGURES_FILE), figures);
  await writeFile(join(bundle.folder, CARD_FILE), cardText(bundle, figures));
}
