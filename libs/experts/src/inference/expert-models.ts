import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { keptColumns, ownersOf, playersByMagnitude } from '../attribution/owners';
import { ShapleyQuadrature } from '../attribution/quadrature';
import { type Trees, treeShapleyValues, treesSchema } from '../attribution/tree-shap';
import type { EncodedStay, Encoder } from '../features/encoder';
import type { Column } from '../features/layout';
import type { OnnxPool } from './onnx-pool';

export const EXPERT_NAMES = ['adacare', 'mcgru', 'retain', 'trees', 'kernel'] as const;
export type ExpertName = (typeof EXPERT_NAMES)[number];

export const TREES_FILE = 'trees.json';
export const modelFile = (name: ExpertName): string => `${name}.onnx`;

export const inputOf = (name: ExpertName): 'sequence' | 'summary' =>
  name === 'trees' || name === 'kernel' ? 'summary' : 'sequence';

/** Pairs of coalitions for each stay, spent where they cut the blend's error most. The benchmark gives that error. */
const COALITION_PAIRS = { adacare: 128, mcgru: 40, retain: 56, kernel: 128 };
/** Where distances are read, the networks have little weight. */
const PAIRS_WITH_DISTANCES = { adacare: 56, mcgru: 40, retain: 40, kernel: 112 };
const MOST_PAIRS = Math.max(...Object.values(COALITION_PAIRS));

type Tensors = Pick<EncodedStay, 'sequence' | 'summary'>;

/** An expert's uncalibrated log-odds, with a Shapley value for each variable that it read. */
export interface Explanation {
  readonly logOdds: number;
  readonly shapley: Float64Array;
  readonly embedding: Float32Array;
  /** The trees alone: their Shapley values by summary column. */
  readonly credits?: Float64Array;
}

/** The ONNX files in one folder. Each takes `features`, and `keep` to say which groups count; either may have one row. */
export class ExpertModels {
  private trees?: Trees;

  constructor(
    private readonly folder: string,
    readonly encoder: Encoder,
    private readonly pool: OnnxPool,
  ) {}

  async logOdds(name: ExpertName, stays: readonly Tensors[]): Promise<Float32Array> {
    const keep = new Uint8Array(this.encoder.groups.length).fill(1);
    return (await this.run(name, stays, keep)).logOdds;
  }

  /** Only variables that were measured are players. */
  async explain(name: ExpertName, stay: EncodedStay): Promise<Explanation> {
    if (name === 'trees') return this.explainTrees(stay);
    const players = playersByMagnitude(this.columnsOf(name), stay.read, stay[inputOf(name)]);
    const quadrature = ShapleyQuadrature.for(players.length, MOST_PAIRS);
    const pairs = (this.encoder.readsDistances ? PAIRS_WITH_DISTANCES : COALITION_PAIRS)[name];
    const keep = keptColumns(ownersOf(this.encoder.groups, players), quadrature.coalitions(pairs));
    const { logOdds, embedding } = await this.run(name, [stay], keep);
    const ranked = quadrature.shapleyValues(logOdds);
    const shapley = Float64Array.from(stay.read, (player) => ranked[players.indexOf(player)]!);
    return { logOdds: logOdds[0]!, shapley, embedding };
  }

  private async explainTrees(stay: EncodedStay): Promise<Explanation> {
    const [logOdds] = await this.logOdds('trees', [stay]);
    this.trees ??= treesSchema.parse(JSON.parse(readFileSync(join(this.folder, TREES_FILE), 'utf8')));
    const owners = ownersOf(this.encoder.summaryColumns, stay.read);
    const credits = new Float64Array(stay.summary.length);
    const shapley = treeShapleyValues(this.trees, stay.summary, owners, stay.read.length, credits);
    return { logOdds: logOdds!, shapley, embedding: new Float32Array(), credits };
  }

  private columnsOf(name: ExpertName): readonly Column[] {
    return inputOf(name) === 'sequence' ? this.encoder.sequenceColumns : this.encoder.summaryColumns;
  }

  /** The embedding is that of the first row. */
  private async run(
    name: ExpertName,
    stays: readonly Tensors[],
    keep: Uint8Array,
  ): Promise<{ logOdds: Float32Array; embedding: Float32Array }> {
    const input = inputOf(name);
    const width = this.columnsOf(name).length;
    const groups = this.encoder.groups.length;
    const steps = input === 'sequence' ? [this.encoder.layout.steps] : [];
    const size = width * (steps[0] ?? 1);
    const features = new Float32Array(stays.length * size);
    stays.forEach((stay, index) => features.set(stay[input], index * size));
    const { logit, embedding } = await this.pool.run(join(this.folder, modelFile(name)), {
      features: { dims: [stays.length, ...steps, width], data: features },
      keep: { dims: [keep.length / groups, groups], data: keep },
    });
    return {
      logOdds: logit!.data as Float32Array,
      embedding: (embedding?.data.subarray(0, embedding.dims[1]) ?? new Float32Array()) as Float32Array,
    };
  }
}
