import { resolve } from 'node:path';
import { EFFECT_RECORDED, UsageError, type EffectRecord } from '#engine';
import {
  LEAST_SLOPE,
  OnnxPool,
  recalibrateBundle,
  requireEnoughToRecalibrate,
  Split,
  type Bundle,
  type Recalibration,
  type SiteExample,
} from '#experts';
import type { ExpertsResult, FusionResult } from '#experts/pure';
import { bundles } from '#mortality/host/experts';
import { expertsRequest, type MortalityOptions, type MortalityState } from '#mortality/rules';
import type { DeliberatingHost, DeliberationView } from '#platform';
import { requireFreeFolder } from '../training/session';
import { mapHeadlines, recordedCohort, type CohortOptions } from './cohort';

export interface RecalibrateOptions extends CohortOptions {
  readonly out: string;
  readonly force?: boolean;
  readonly seed: number;
}

/** What `bundle` makes of a recorded case: as it was recorded, unless other experts served it. */
async function risksOf(
  bundle: Bundle,
  settings: MortalityOptions,
  { state, events }: DeliberationView<MortalityState>,
): Promise<Pick<SiteExample, 'risk' | 'danger' | 'fused'>> {
  const isOwn = state.pinned.bundle.expertsId === bundle.summary.expertsId;
  const effects = events.flatMap(({ type, data }) => (isOwn && type === EFFECT_RECORDED ? (data as EffectRecord) : []));
  const recorded = (kind: string): EffectRecord | undefined =>
    effects.findLast(({ request, result }) => request.kind === kind && result !== undefined);
  const { risk, danger = [] } =
    (recorded('experts')?.result as ExpertsResult | undefined) ??
    (await bundle.assessor.assess(expertsRequest(state.case, { settings, bundle: bundle.summary })));
  const fusion = recorded('fusion');
  const head = bundle.summary.heads.find(({ id }) => id === fusion?.request.head);
  return {
    risk,
    danger: danger.reduce((sum, { logOdds }) => sum + logOdds, 0),
    fused: head && { head: head.id, risk: (fusion!.result as FusionResult).risk },
  };
}

/** Copies the configured bundle, and calibrates it to the recorded outcomes. It needs no Python, and no language model. */
export async function recalibrate(
  host: DeliberatingHost,
  options: RecalibrateOptions,
): Promise<{ id: string; recalibration: Recalibration }> {
  const { out, seed, notice } = options;
  requireFreeFolder(options);
  const bundle = await (await host.use(bundles)).current();
  if (resolve(out) === bundle.folder) throw new UsageError(`${out} is the bundle to be copied. Name a new folder.`);
  const cohort = await recordedCohort(host, options);
  requireEnoughToRecalibrate(cohort.map(({ outcome }) => outcome.died));
  const split = await Split.read(bundle.folder);
  const seen = cohort.filter((stay) => split.partOf(stay) === 'experts').length;
  if (seen > 0) notice(`warning: the experts were trained on ${seen} of these stays, which makes the slope too steep`);

  const settings = host.options<MortalityOptions>('mortality');
  const examples = await mapHeadlines(host, cohort, options, async (view, { patient, outcome: { died } }) => ({
    ...{ patient, died },
    ...(await risksOf(bundle, settings, view)),
  }));
  const pool = new OnnxPool(1);
  const made = await recalibrateBundle(bundle, examples, { folder: out, pool, seed }).finally(() => pool.close());
  if (made.recalibration.slope <= LEAST_SLOPE)
    notice(
      "warning: the experts hardly rank these patients, which no calibration mends. Check the outcomes, or try 'consilium train --recorded'",
    );
  return { id: made.bundle.summary.id, recalibration: made.recalibration };
}
