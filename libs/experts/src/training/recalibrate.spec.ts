import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { seededRandom } from '#engine';
import { mean } from '#evaluation/pure';
import { clinicalStay } from '#test/clinical-stays';
import { scratchFolder } from '#test/data-folder';
import { projectRoot } from '#test/project-root';
import { syntheticCohort } from '#test/synthetic-cohort';
import { Bundle } from '../bundle/bundle';
import { chartOf } from '../features/chart';
import { totalOf } from '../inference/danger';
import { OnnxPool } from '../inference/onnx-pool';
import { logit, sigmoid } from '../maths';
import { recalibrateBundle, type SiteExample } from './recalibrate';

const pool = new OnnxPool(1);
let shipped: Bundle;
beforeAll(async () => void (shipped = await Bundle.open(join(projectRoot, 'assets/bundle'), pool)));
afterAll(() => pool.close());

const recalibrate = (examples: SiteExample[], bundle = shipped) =>
  recalibrateBundle(bundle, examples, { folder: scratchFolder(), pool, seed: 1 });

/** A site at which the true log-odds are 0.7 times the experts' less 0.5, plus all of the danger term. */
function site(size: number, more: (risk: number) => Partial<SiteExample> = () => ({})): SiteExample[] {
  const random = seededRandom('site');
  return Array.from({ length: size }, (_, row) => {
    const [logOdds, danger] = [-5 + 6 * random(), row % 4 === 0 ? 2 : 0];
    const risk = sigmoid(logOdds + danger);
    return { patient: `${row}`, died: random() < sigmoid(0.7 * logOdds - 0.5 + danger), risk, danger, ...more(risk) };
  });
}

it('refuses 99 deaths', async () => {
  const examples = site(1000).map((example, row) => ({ ...example, died: row < 99 }));
  await expect(recalibrate(examples)).rejects.toThrow(/at least 100 deaths.* 99 and 901/);
});

describe('a recalibrated bundle', () => {
  // A head that overstates every risk.
  const examples = () =>
    site(2000, (risk) => ({ fused: { head: shipped.summary.heads[0].id, risk: sigmoid(logit(risk) + 1) } }));
  let made: Awaited<ReturnType<typeof recalibrate>>;
  beforeAll(async () => void (made = await recalibrate(examples())));

  it("finds the site's line beneath the danger term, and gains out of fold", () => {
    const { slope, intercept, brierChange, scores } = made.recalibration;
    expect(Math.abs(slope - 0.7)).toBeLessThan(0.07);
    expect(Math.abs(intercept + 0.5)).toBeLessThan(0.15);
    expect(brierChange[2]).toBeLessThan(0);
    expect(scores.map((score) => score.observedOverExpected[0])).toEqual([
      expect.closeTo(0.65, 1),
      expect.closeTo(1, 1),
    ]);
  });

  it('moves each risk along that line, and keeps all of the danger term', async () => {
    const { slope, intercept } = made.recalibration;
    const attachment = clinicalStay('lethal-k');
    const [before, after] = await Promise.all([shipped, made.bundle].map((it) => it.assessor.assess({ attachment })));
    const danger = totalOf(before.danger);
    const moved = (risk: number) => slope * (logit(risk) - danger) + intercept + danger;
    expect(danger).toBeGreaterThan(1);
    expect(after.danger).toEqual(before.danger);
    expect(logit(after.risk)).toBeCloseTo(moved(before.risk), 2);
    expect(logit(after.experts.trees.risk)).toBeCloseTo(moved(before.experts.trees.risk), 2);
  });

  it("takes a head's own bias out of the fused risk, also when it is recalibrated again", async () => {
    const [{ id, fields }] = shipped.summary.heads;
    const correctionOf = async (bundle: Bundle) => {
      const experts = await bundle.assessor.assess({ attachment: clinicalStay('well') });
      const report = {
        fields: Object.fromEntries(fields.map((name) => [name, 0])),
        reportEmbedding: Array(384).fill(0),
      };
      return logit((await bundle.fuse(id, { experts, ...report })).risk) - logit(experts.risk);
    };
    const again = await recalibrate(site(1000), made.bundle);
    const [first, second, third] = await Promise.all([shipped, made.bundle, again.bundle].map(correctionOf));
    expect(second).toBeCloseTo(made.recalibration.slope * (first - 1), 2);
    expect(third).toBeCloseTo(again.recalibration.slope * second, 2);
  });

  it("has an id, death rates and a card that are the site's own", () => {
    const { summary, folder } = made.bundle;
    const deaths = examples().filter(({ died }) => died).length;
    expect(summary.id).not.toBe(shipped.summary.id);
    expect(summary.expertsId).not.toBe(shipped.summary.expertsId);
    expect(summary.prevalence).toBeCloseTo(deaths / 2000, 3);
    const total = (rows, rate = (_row) => 1) => rows.reduce((sum, row) => sum + row.stays * rate(row), 0);
    expect([total(summary.bands), total(summary.observed)]).toEqual([2000, 2000]);
    expect(total(summary.observed, ({ mortality }) => mortality)).toBeCloseTo(deaths, -1);
    const card = readFileSync(join(folder, 'MODEL_CARD.md'), 'utf8');
    expect(card).toContain(`Bundle \`${summary.id}\``);
    expect(card).toMatch(new RegExp(`from \`${shipped.summary.id}\`[^]*after, out of fold \\| 2,000`));
  });
});

describe('on later stays of a cohort that is resampled to another death rate', () => {
  const [earlier, later] = ['earlier', 'later'].map((prefix) => syntheticCohort(160, prefix));
  const risksOf = async (bundle: Bundle, cohort: typeof earlier) =>
    (await bundle.assessor.risks(cohort.map(({ stay }) => chartOf(stay)))).map(({ risk }) => risk);
  let risks: number[];
  beforeAll(async () => void (risks = await risksOf(shipped, earlier)));

  it.each([0.1, 0.5])('observed over expected is within 0.8 to 1.2 at %d', async (rate) => {
    const [dead, alive] = [true, false].map((died) => [...earlier.keys()].filter((row) => earlier[row].died === died));
    const drawn = (rows: number[], count: number) => Array.from({ length: count }, (_, at) => rows[at % rows.length]);
    const rows = [...drawn(dead, 120), ...drawn(alive, Math.round(120 / rate) - 120)];
    const examples = rows.map((row) => ({ patient: `${row}`, died: earlier[row].died, risk: risks[row], danger: 0 }));
    const { bundle, recalibration } = await recalibrate(examples);
    const after = await risksOf(bundle, later);
    const meanOf = (died: boolean) => mean(after.filter((_, row) => later[row].died === died));
    const [before] = recalibration.scores[0].observedOverExpected;
    expect(Math.abs(before - 1)).toBeGreaterThan(0.2);
    expect(Math.abs(rate / (rate * meanOf(true) + (1 - rate) * meanOf(false)) - 1)).toBeLessThan(0.2);
  });
});
