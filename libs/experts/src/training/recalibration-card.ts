import type { Recalibration } from './figures';
import { code, fixed, percent, signed, table, whole } from './markdown';

const ranged = ([value, low, high]: Recalibration['brierChange'], decimals: number): string =>
  `${fixed(value, decimals)} (${fixed(low, decimals)} to ${fixed(high, decimals)})`;

/** The first row is the header. */
export function gainRows({ scores }: Recalibration): string[][] {
  return [
    ['', 'stays', 'died', 'mean risk', 'observed/expected', 'slope', 'Brier', 'calibration error', 'AUROC'],
    ...scores.map((score) => [
      score.name,
      whole(score.stays),
      percent(score.deaths / score.stays),
      percent(score.meanRisk),
      ranged(score.observedOverExpected, 2),
      ranged(score.slope, 2),
      ...[score.brier, score.calibrationError, score.auroc].map((value) => fixed(value, 4)),
    ]),
  ];
}

export function gainText({ brierChange }: Recalibration): string {
  const isGain = (brierChange[2] ?? 0) < 0;
  return `Out of fold, the Brier score changes by ${ranged(brierChange, 4)}, which is ${isGain ? 'a gain' : 'no clear gain'}.`;
}

export function recalibrationSection(recalibration: Recalibration | undefined): string[] {
  if (!recalibration) return [];
  const { from, folds, slope, intercept } = recalibration;
  const [header = [], ...rows] = gainRows(recalibration);
  return [
    '## Recalibration',
    `\`consilium recalibrate\` made this bundle from ${code(from)} and one site's recorded outcomes (TRIPOD+AI items 12f ` +
      `and 24). The experts' log-odds became ${fixed(slope)} times what they were, ${signed(intercept)}. The danger term is ` +
      "added afterwards as before, and each report-aware head's correction follows the same slope. No expert was trained again.",
    `Each stay counts once, by its result at hour 48 or its last before that. It is scored by a line that was fitted ` +
      `without its patient, in ${folds} folds. ${gainText(recalibration)}`,
    table(header, rows),
    "The two tables of how many died in each band and at each risk are of these stays. Every other figure below is the first bundle's.",
  ];
}
