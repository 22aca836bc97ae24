import {
  committeeSections,
  ECE_NOTE,
  fixed,
  groupSection,
  interval,
  METRICS,
  percent,
  signedInterval,
  UNDEFINED,
  type Estimate,
  type Group,
  type Metric,
  type Scorecard,
  type Section,
} from '#evaluation/pure';
import type { ArmEvaluation, Evaluation } from './evaluation';

const TITLES: Readonly<Record<Metric, string>> = {
  auprc: 'AUPRC',
  auroc: 'AUROC',
  minPrecisionRecall: 'min(+P, Se)',
  brier: 'Brier',
  calibrationError: 'ECE',
};
const RANKING: readonly Metric[] = ['auprc', 'auroc', 'minPrecisionRecall'];

function differences(card: Scorecard, metrics: readonly Metric[]): string[] {
  return metrics.map((metric) => signedInterval(card[metric]));
}

function predictorRow({ name, cases, metrics }: Group): string[] {
  return [
    name,
    String(cases),
    ...RANKING.map((metric) => interval(metrics[metric])),
    fixed(metrics.brier.value),
    fixed(metrics.calibrationError.value),
  ];
}

function armNotes({ bundle, panel, counts, reportAdds, meanRounds, tokens }: ArmEvaluation): string[] {
  const { scored, deaths, failed, rejected, unlabelled, outsideSplit, convened, dissent } = counts;
  const [auprc, auroc] = reportAdds ? differences(reportAdds, RANKING) : [];
  return [
    `${scored} cases scored, with ${deaths} deaths (${percent(deaths / scored)}); ${failed} failed, ${rejected} rejected, ${unlabelled} unlabelled${outsideSplit > 0 ? `, ${outsideSplit} in other parts of the split` : ''}.`,
    `Bundle ${bundle.slice(0, 12)}, panel ${panel}.`,
    convened > 0 &&
      `The panel sat for ${convened} cases, revised for ${fixed(meanRounds, 2)} rounds on average, and ended divided on ${dissent}.`,
    reportAdds && `What the report adds to the experts-only head: AUPRC ${auprc}, AUROC ${auroc}.`,
    `Tokens: AR1PT ${fixed(tokens.ar1pt, 0)}, AR2PT ${fixed(tokens.ar2pt, 0)}, ${fixed(tokens.perCase, 0)} a case (at most ${tokens.mostPerCase}), in ${fixed(tokens.callsPerCase, 1)} calls.`,
  ].filter((note) => typeof note === 'string');
}

export function scoresSection(arm: ArmEvaluation): Section {
  return {
    title: arm.name,
    notes: [...armNotes(arm), ECE_NOTE],
    rows: [['', 'Cases', ...METRICS.map((metric) => TITLES[metric])], ...arm.predictors.map(predictorRow)],
  };
}

export function hourSections({ name, byHour }: ArmEvaluation): Section[] {
  const note = 'Each row scores the 48 hours that end at that hour, on the patients who were still in the unit.';
  return byHour.length > 0 ? [groupSection(`${name}, by hour of the stay`, byHour, [note])] : [];
}

/** Of several arms, only the first is shown in full. */
export function terminalSections(evaluation: Evaluation): Section[] {
  return [
    ...evaluation.arms.flatMap((arm, index) => [
      scoresSection(arm),
      ...hourSections(arm),
      ...(index === 0 ? committeeSections(arm, arm.name) : []),
    ]),
    ...comparisonSections(evaluation),
  ];
}

export function comparisonSections({ arms, comparisons }: Evaluation): Section[] {
  if (comparisons.length === 0) return [];
  const asInPaper = ({ mean, sd }: Estimate): string =>
    Number.isFinite(mean) ? `${fixed(mean * 100, 2)}±${fixed(sd * 100, 2)}` : UNDEFINED;
  const titles = RANKING.map((metric) => TITLES[metric]);
  return [
    {
      title: 'Side by side',
      notes: ["In the paper's form: the mean and standard deviation of the resamples, times 100."],
      rows: [
        ['', ...titles, 'AR1PT', 'AR2PT', 'Tokens a case', 'Failed'],
        ...arms.map(({ name, predictors, tokens, counts }) => [
          name,
          ...RANKING.map((metric) => asInPaper(predictors[0]!.metrics[metric])),
          ...[tokens.ar1pt, tokens.ar2pt, tokens.perCase, counts.failed].map((count) => fixed(count, 0)),
        ]),
      ],
    },
    {
      title: `Paired differences from ${arms[0]!.name}`,
      notes: ['Where an interval holds 0, the difference may be chance.'],
      rows: [
        ['', 'Cases', ...titles, 'Tokens saved'],
        ...comparisons.map(({ name, cases, difference, tokensSaved }) => [
          name,
          String(cases),
          ...differences(difference, RANKING),
          percent(tokensSaved),
        ]),
      ],
    },
  ];
}
