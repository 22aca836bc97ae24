import { assertPaired, type Labels } from './samples';

export interface Discrimination {
  /** Ties count a half. */
  readonly auroc: number;
  /** Average precision, not the trapezoid. */
  readonly auprc: number;
  /** min(+P, Se): the highest, over thresholds, of the lower of precision and recall. */
  readonly minPrecisionRecall: number;
}

/** The counts of cases with a score at or above the threshold. */
export interface OperatingPoint {
  readonly threshold: number;
  readonly truePositives: number;
  readonly falsePositives: number;
}

/** Scores sorted once, so that each bootstrap resample costs one pass. */
export class Ranking {
  private readonly order: Int32Array;

  constructor(
    private readonly labels: Labels,
    private readonly scores: ArrayLike<number>,
  ) {
    assertPaired(labels, scores);
    this.order = Int32Array.from(scores, (_, index) => index).sort((a, b) => scores[b]! - scores[a]!);
  }

  /** One point for each distinct score, the highest first. `counts` says how often each case was drawn. */
  points(counts?: ArrayLike<number>): OperatingPoint[] {
    const { order, labels, scores } = this;
    const points: OperatingPoint[] = [];
    let truePositives = 0;
    let falsePositives = 0;
    let counted = 0;
    for (let rank = 0; rank < order.length; rank++) {
      const index = order[rank]!;
      const count = counts ? counts[index]! : 1;
      if (labels[index]) truePositives += count;
      else falsePositives += count;
      const tiedWithNext = rank + 1 < order.length && scores[order[rank + 1]!] === scores[index];
      if (tiedWithNext || truePositives + falsePositives === counted) continue;
      counted = truePositives + falsePositives;
      points.push({ threshold: scores[index]!, truePositives, falsePositives });
    }
    return points;
  }

  /** Each is NaN unless both outcomes occur. */
  discrimination(counts?: ArrayLike<number>): Discrimination {
    const points = this.points(counts);
    const { truePositives: positives = 0, falsePositives: negatives = 0 } = points.at(-1) ?? {};
    if (positives === 0 || negatives === 0) return { auroc: NaN, auprc: NaN, minPrecisionRecall: NaN };

    let [area, averagePrecision, minPrecisionRecall] = [0, 0, 0];
    let previous = { truePositives: 0, falsePositives: 0 };
    for (const point of points) {
      const { truePositives, falsePositives } = point;
      const precision = truePositives / (truePositives + falsePositives);
      area += ((falsePositives - previous.falsePositives) * (truePositives + previous.truePositives)) / 2;
      averagePrecision += (truePositives - previous.truePositives) * precision;
      minPrecisionRecall = Math.max(minPrecisionRecall, Math.min(precision, truePositives / positives));
      previous = point;
    }
    return { auroc: area / (positives * negatives), auprc: averagePrecision / positives, minPrecisionRecall };
  }
}

export function auroc(labels: Labels, scores: ArrayLike<number>): number {
  return new Ranking(labels, scores).discrimination().auroc;
}

export function auprc(labels: Labels, scores: ArrayLike<number>): number {
  return new Ranking(labels, scores).discrimination().auprc;
}

export function minPrecisionRecall(labels: Labels, scores: ArrayLike<number>): number {
  return new Ranking(labels, scores).discrimination().minPrecisionRecall;
}
