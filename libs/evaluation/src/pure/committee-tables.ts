import type { BootstrapOptions } from './bootstrap';
import type { CommitteeReport, SofaComparison } from './committee';
import { FEWEST_FOR_A_LINE, type Group, type Threshold } from './performance';
import { fixed, interval, percent, percentInterval, signedInterval, type Section } from './section';

/** Discrimination and calibration, a row for each group. */
export function groupSection(title: string, groups: readonly Group[], notes: readonly string[] = []): Section {
  return {
    title,
    notes,
    rows: [
      ['', 'Cases', 'Deaths', 'Expected', 'AUROC', 'O/E', 'Intercept', 'Slope'],
      ...groups.map(({ name, cases, deaths, meanRisk, metrics, calibration }) => [
        name,
        String(cases),
        String(deaths),
        fixed(meanRisk * cases, 1),
        interval(metrics.auroc),
        interval(calibration.observedOverExpected, 2),
        signedInterval(calibration.intercept, 2),
        interval(calibration.slope, 2),
      ]),
    ],
  };
}

function thresholdSection(title: string, thresholds: readonly Threshold[]): Section {
  return {
    title,
    notes: ['PPV is the share of the flagged who died, and NPV the share of the others who survived.'],
    rows: [
      ['Flag a risk of at least', 'Flag rate', 'Sensitivity', 'Specificity', 'PPV', 'NPV'],
      ...thresholds.map((at) => [
        percent(at.threshold),
        ...[at.flagRate, at.sensitivity, at.specificity, at.positivePredictiveValue, at.negativePredictiveValue].map(
          percentInterval,
        ),
      ]),
    ],
  };
}

function sofaSection(title: string, { cases, meanMissingParts, sofa, risk, difference }: SofaComparison): Section {
  return {
    title,
    notes: [
      `SOFA is that of the window's last 24 hours, on ${cases} cases. On average ${fixed(meanMissingParts, 1)} of its six parts could not be scored. They count 0, which weakens it.`,
    ],
    rows: [
      ['', 'AUROC', 'AUPRC'],
      ['risk', interval(risk.auroc), interval(risk.auprc)],
      ['SOFA', interval(sofa.auroc), interval(sofa.auprc)],
      ['paired difference', signedInterval(difference.auroc), signedInterval(difference.auprc)],
    ],
  };
}

/** `subject` begins each title. */
export function committeeSections(report: CommitteeReport, subject = 'The risk'): Section[] {
  const { overall, subgroups, thresholds, againstSofa } = report;
  return [
    groupSection(
      `${subject}, calibration and subgroups`,
      [{ name: 'all', ...overall }, ...subgroups],
      [
        'O/E is deaths over the sum of the risks. Calibrated risks have an O/E of 1, an intercept of 0 and a slope of 1.',
        'An O/E under 1, or an intercept under 0, means risks that are too high. A slope under 1 means risks that are too extreme.',
        `The intercept and slope need ${FEWEST_FOR_A_LINE} deaths and as many survivors.`,
      ],
    ),
    thresholdSection(`${subject}, at each threshold`, thresholds),
    ...(againstSofa ? [sofaSection(`${subject}, against SOFA`, againstSofa)] : []),
  ];
}

/** For a table that has that column. */
export const ECE_NOTE = 'ECE is the calibration error over ten bins of equal width.';

export function methodNote({ bootstrap }: { readonly bootstrap: Required<BootstrapOptions> }): string {
  return `In brackets: 95% intervals by patient. Those of AUROC and its kin come from ${bootstrap.resamples} bootstrap resamples, seed ${bootstrap.seed}.`;
}
