import { seededRandom } from '#engine';
import type { Chart } from '../features/chart';
import { type Blend, meanLogOdds } from '../inference/assessor';
import { fitCalibration } from '../inference/calibration';
import { EXPERT_NAMES, type ExpertModels } from '../inference/expert-models';
import { byFold } from './by-fold';
import type { TrainingSet } from './fit-models';
import type { TrainingContext } from './job-folder';
import type { Recipe } from './recipes';

const PARTIAL_VIEWS = 2;

/** Calibrates each expert and their mean on out-of-fold log-odds: of whole stays, short ones and thin ones. */
export async function fitBlend(
  { encoder, charts, died, folds, views }: TrainingSet,
  recipe: Recipe,
  foldModels: readonly ExpertModels[],
  { seed, progress }: TrainingContext,
): Promise<Blend> {
  const names = EXPERT_NAMES.filter((name) => recipe.experts[name]);
  const partial = Array.from(
    { length: recipe.views ? PARTIAL_VIEWS : 0 },
    (_, view) => (row: number) => views.partial(charts[row]!, seededRandom(`calibration:${seed}:${view}:${row}`)),
  );
  const viewers: ((row: number) => Chart)[] = [(row) => charts[row]!, ...partial];

  const report = progress('Calibrating');
  const scored = [];
  for (const view of viewers) {
    const predictions = await byFold(folds, async (fold, rows) => {
      const stays = rows.map((row) => encoder.encode(view(row)));
      const byExpert = await Promise.all(names.map((name) => foldModels[fold]!.logOdds(name, stays)));
      return stays.map(({ coverage }, at) => ({
        coverage,
        died: died[rows[at]!]!,
        raw: byExpert.map((all) => all[at]!),
      }));
    });
    scored.push(predictions);
    report(scored.length, viewers.length);
  }
  const points = scored.flat();
  const members = names.map((name, index) => ({
    name,
    weight: recipe.experts[name]!.weight,
    calibration: fitCalibration(points.map((point) => ({ ...point, logOdds: point.raw[index]! }))),
  }));
  const means = points.map((point) => ({ ...point, logOdds: meanLogOdds(members, point.raw, point.coverage) }));
  return { members, calibration: fitCalibration(means) };
}
