import { join } from 'node:path';
import { UsageError } from '#engine';
import { calibrationLine, calibrationOf, pairedPerformance } from '#evaluation/pure';
import { Bundle } from '../bundle/bundle';
import { copyBundle } from '../bundle/files';
import { writeJson } from '../bundle/json-file';
import { FORMAT_VERSION, type Manifest, MANIFEST_FILE } from '../bundle/manifest';
import { type Blend, riskOf } from '../inference/assessor';
import type { Calibration, Line } from '../inference/calibration';
import { SAME_SCALE } from '../inference/head';
import type { OnnxPool } from '../inference/onnx-pool';
import { logit, rounded, sigmoid } from '../maths';
import { assignFolds } from './cohort';
import { describeRisks } from './describe-cohort';
import { boundedOf, readFigures, type Recalibration, scoreOf } from './figures';
import { writeCard } from './model-card';

/** What a bundle makes of one of a site's stays, and what happened. */
export interface SiteExample {
  readonly patient: string;
  readonly died: boolean;
  /** The experts-only risk, and how many of its log-odds are the danger term's. */
  readonly risk: number;
  readonly danger: number;
  /** Where a report-aware head had the last word. */
  readonly fused?: { readonly head: string; readonly risk: number };
}

interface SiteFit {
  /** For the experts' log-odds without the danger term. */
  readonly line: Line;
  /** What each head's log-odds need besides, where it has stays enough to tell. */
  readonly shifts: ReadonlyMap<string, number>;
}

/** The least with which calibration can be judged: Vergouwe and others, J Clin Epidemiol 2005;58:475. */
const LEAST_DEATHS = 100;
/** Under this the experts hardly rank the site's patients, and a line would flatten or invert them. Model-chosen. */
export const LEAST_SLOPE = 0.2;
const FOLDS = 5;
const RESAMPLES = 200;
const DECIMALS = 6;

const outcomesOf = (examples: readonly SiteExample[]): boolean[] => examples.map(({ died }) => died);

function rarerOutcome(examples: readonly SiteExample[]): number {
  const deaths = examples.filter(({ died }) => died).length;
  return Math.min(deaths, examples.length - deaths);
}

export function requireEnoughToRecalibrate(died: readonly boolean[]): void {
  const deaths = died.filter(Boolean).length;
  if (Math.min(deaths, died.length - deaths) >= LEAST_DEATHS) return;
  throw new UsageError(
    `Recalibration needs at least ${LEAST_DEATHS} deaths and as many survivors, and the recorded stays have ` +
      `${deaths} and ${died.length - deaths}. With fewer, the new calibration would be mostly chance.`,
  );
}

/** The danger term is an offset in the fit and is added again afterwards, so the line cannot wear it down. */
function recalibrated({ line, shifts }: SiteFit, { risk, danger, fused }: SiteExample): number {
  const experts = line.slope * (logit(risk) - danger) + line.intercept + danger;
  if (!fused) return riskOf(experts);
  return riskOf(experts + line.slope * (logit(fused.risk) - logit(risk)) + (shifts.get(fused.head) ?? 0));
}

/** What must be added to the log-odds for as many deaths to be expected as there were. */
function shiftFor(fit: SiteFit, examples: readonly SiteExample[]): number {
  const risks = examples.map((example) => recalibrated(fit, example));
  return calibrationLine(outcomesOf(examples), risks, { slopeIs: 'one' }).intercept;
}

function fitSite(examples: readonly SiteExample[], heads: readonly string[]): SiteFit {
  const free = calibrationLine(
    outcomesOf(examples),
    examples.map(({ risk, danger }) => sigmoid(logit(risk) - danger)),
    { offsets: examples.map(({ danger }) => danger) },
  );
  // Where the risks part the outcomes perfectly there is no slope, and the bundle's own stays.
  const slope = Number.isFinite(free.slope) ? Math.max(LEAST_SLOPE, free.slope) : 1;
  const unfused = examples.map(({ fused, ...example }) => example);
  const line = { slope, intercept: shiftFor({ line: { slope, intercept: 0 }, shifts: new Map() }, unfused) };
  const shiftOf = (head: string): number =>
    shiftFor(
      { line, shifts: new Map() },
      examples.filter(({ fused }) => fused?.head === head),
    );
  return { line, shifts: new Map(heads.map((head) => [head, shiftOf(head)])) };
}

/** `blend`, with each expert's log-odds and their calibrated mean both moved along `line`. */
function recalibratedBlend(blend: Blend, { slope, intercept }: Line): Blend {
  const round = (values: number[]): number[] => values.map((value) => rounded(value, DECIMALS));
  // The first term is the constant one.
  const moved = (terms: readonly number[]): number[] => terms.map((term, at) => slope * term + (at ? 0 : intercept));
  const ofMember = (own: Calibration): Calibration => ({
    slope: round(own.slope.map((term) => slope * term)),
    intercept: round(moved(own.intercept)),
  });
  const { calibration } = blend;
  return {
    ...blend,
    members: blend.members.map((member) => ({ ...member, calibration: ofMember(member.calibration) })),
    // The mean that it reads has moved already.
    calibration: {
      slope: calibration.slope,
      intercept: round(moved(calibration.intercept).map((term, at) => term - intercept * calibration.slope[at]!)),
    },
  };
}

function recalibratedManifest(manifest: Manifest, { line, shifts }: SiteFit): Manifest {
  const move = (risk: number): number => rounded(sigmoid(line.slope * logit(risk) + line.intercept), 4);
  const scales = manifest.heads.map(({ id }) => {
    const { slope, intercept, shift } = manifest.headScales?.[id] ?? SAME_SCALE;
    const scale = {
      slope: rounded(line.slope * slope, DECIMALS),
      intercept: rounded(line.slope * intercept + line.intercept, DECIMALS),
      shift: rounded(line.slope * shift + (shifts.get(id) ?? 0), DECIMALS),
    };
    return [id, scale] as const;
  });
  return {
    ...manifest,
    formatVersion: FORMAT_VERSION,
    blend: recalibratedBlend(manifest.blend, line),
    headScales: Object.fromEntries(scales),
    experts: manifest.experts.map(({ name, percentiles: { p40, p70 } }) => ({
      name,
      percentiles: { p40: move(p40), p70: move(p70) },
    })),
  };
}

function gainOf(
  examples: readonly SiteExample[],
  outOfFold: readonly number[],
): Pick<Recalibration, 'scores' | 'brierChange'> {
  const rows = examples.map(({ patient, died, risk, fused }, row) => ({
    ...{ patient, died },
    risk: outOfFold[row]!,
    baseline: fused?.risk ?? risk,
  }));
  const scored = (name: string, risks: readonly number[]): Recalibration['scores'][number] => {
    const { observedOverExpected, slope } = calibrationOf(rows.map((row, at) => ({ ...row, risk: risks[at]! })));
    const calibration = { observedOverExpected: boundedOf(observedOverExpected), slope: boundedOf(slope) };
    return { ...scoreOf(name, outcomesOf(examples), risks), ...calibration };
  };
  const before = rows.map(({ baseline }) => baseline);
  return {
    scores: [scored('before', before), scored('after, out of fold', outOfFold)],
    brierChange: boundedOf(pairedPerformance(rows, { resamples: RESAMPLES }).brier),
  };
}

/** Writes into `folder` a copy of `bundle` that is calibrated to the examples, with its own id and card. */
export async function recalibrateBundle(
  bundle: Bundle,
  examples: readonly SiteExample[],
  { folder, pool, seed }: { readonly folder: string; readonly pool: OnnxPool; readonly seed: number },
): Promise<{ bundle: Bundle; recalibration: Recalibration }> {
  const died = outcomesOf(examples);
  requireEnoughToRecalibrate(died);
  const figures = await readFigures(bundle.folder);
  const heads = bundle.manifest.heads
    .map(({ id }) => id)
    .filter((id) => rarerOutcome(examples.filter(({ fused }) => fused?.head === id)) >= LEAST_DEATHS);
  const folds = assignFolds(
    examples.map(({ patient, died }) => ({ id: patient, died })),
    FOLDS,
    seed,
  );
  const foldFits = Array.from({ length: FOLDS }, (_, fold) =>
    fitSite(
      examples.filter((_, row) => folds[row] !== fold),
      heads,
    ),
  );
  const outOfFold = examples.map((example, row) => recalibrated(foldFits[folds[row]!]!, example));
  const fit = fitSite(examples, heads);

  await copyBundle(bundle.folder, folder);
  const manifest = {
    ...recalibratedManifest(bundle.manifest, fit),
    ...describeRisks(died, outOfFold, bundle.manifest.bands),
  };
  await writeJson(join(folder, MANIFEST_FILE), manifest);
  const made = await Bundle.open(folder, pool);
  const recalibration: Recalibration = {
    from: bundle.summary.id,
    folds: FOLDS,
    slope: rounded(fit.line.slope, 4),
    intercept: rounded(fit.line.intercept, 4),
    ...gainOf(examples, outOfFold),
  };
  await writeCard(made, { ...figures, formatVersion: FORMAT_VERSION, recalibration });
  return { bundle: made, recalibration };
}
