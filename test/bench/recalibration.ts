// Recalibrates the shipped experts to cohorts that are resampled to other death rates, and scores later stays.
// Usage: node dist/test/bench/recalibration.js STAYS LABELS
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readCases, readLabels } from '#ehr';
import { seededRandom } from '#engine';
import { mean } from '#evaluation/pure';
import { Bundle, OnnxPool, recalibrateBundle } from '#experts';
import { packageFile } from '#platform';
import { chartOf, type Chart } from '../../libs/experts/src/features/chart';
import { Assessor } from '../../libs/experts/src/inference/assessor';
import { logit } from '../../libs/experts/src/maths';

const RATES = [0.05, 0.1, 0.25, 0.4];
const DEATHS = 100;

type Stay = { patient: string; died: boolean; chart: Chart };

async function risksOf(assessor: Assessor, stays: readonly Stay[]): Promise<number[]> {
  const risks: number[] = [];
  for (let from = 0; from < stays.length; from += 128)
    for (const { risk } of await assessor.risks(stays.slice(from, from + 128).map(({ chart }) => chart)))
      risks.push(risk);
  return risks;
}

async function main(stayPath: string, labelPath: string): Promise<void> {
  const labels = await readLabels(labelPath);
  const all: Stay[] = [];
  for await (const read of readCases([stayPath])) {
    const label = 'case' in read && labels.find(read.case);
    if (label) all.push({ patient: read.case.caseId, died: label.died, chart: chartOf(read.case) });
  }
  const [earlier, later] = [all.slice(0, all.length / 2), all.slice(all.length / 2)];
  const [pool, folder] = [new OnnxPool(1), mkdtempSync(join(tmpdir(), 'recalibration-'))];
  const shipped = await Bundle.open(packageFile('assets', 'bundle'), pool);
  const risks = await risksOf(shipped.assessor, earlier);
  const plain = await risksOf(
    new Assessor(shipped.assessor.models, { ...shipped.manifest.blend, danger: undefined }),
    earlier,
  );
  const examples = earlier.map((stay, row) => ({
    ...stay,
    risk: risks[row],
    danger: logit(risks[row]) - logit(plain[row]),
  }));
  const before = await risksOf(shipped.assessor, later);
  const random = seededRandom(42);
  const drawn = (died: boolean, count: number) => {
    const among = examples.filter((it) => it.died === died);
    return Array.from({ length: count }, () => among[Math.floor(random() * among.length)]);
  };

  console.log('death rate, O/E of the later half before, and after');
  for (const rate of RATES) {
    const cohort = [...drawn(true, DEATHS), ...drawn(false, Math.round(DEATHS / rate) - DEATHS)];
    const { bundle } = await recalibrateBundle(shipped, cohort, { folder, pool, seed: 42 });
    // The later half is weighted to the same rate.
    const ratioOf = (scored: number[]): string => {
      const meanOf = (died: boolean): number => mean(scored.filter((_, row) => later[row].died === died));
      return (rate / (rate * meanOf(true) + (1 - rate) * meanOf(false))).toFixed(2);
    };
    console.log(`${rate}, ${ratioOf(before)}, ${ratioOf(await risksOf(bundle.assessor, later))}`);
  }
  pool.close();
  rmSync(folder, { recursive: true });
}

void main(process.argv[2], process.argv[3]);
