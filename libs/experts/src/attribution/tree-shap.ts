import { z } from 'zod';
import type { Owners } from './owners';

const numbers = z.custom<number[]>((value) => Array.isArray(value) && value.every(Number.isFinite));
const integers = numbers.transform((values) => Int32Array.from(values));

/** All nodes in preorder, so that a split's left child is the next node. */
export const treesSchema = z.object({
  roots: integers,
  /** -1 for a leaf. */
  columns: integers,
  /** A split's threshold, or a leaf's log-odds. */
  values: numbers.transform((values) => Float32Array.from(values)),
  /** How far ahead the right child lies. */
  rights: integers,
  /** 1 where a zero, which means "not known", goes left. */
  unknownLeft: integers,
});

export type Trees = z.infer<typeof treesSchema>;

const FACTORIALS = [1];
for (let n = 1; n <= 170; n++) FACTORIALS.push(n * FACTORIALS[n - 1]!);

/** The share of orders in which a player comes after `before` given others, and before `after` given others. */
const orderShare = (before: number, after: number): number =>
  (FACTORIALS[before]! * FACTORIALS[after]!) / FACTORIALS[before + after + 1]!;

/**
 * Exact Shapley values of whole variables: interventional TreeSHAP (Lundberg and others, 2020) against the stay in
 * which nothing is known. A leaf is reached by just those coalitions that hold some players and lack some others.
 * Each share also goes to `credits`, for the column at which its player first changed the path.
 */
export function treeShapleyValues(
  trees: Trees,
  features: Float32Array,
  owners: Owners,
  players: number,
  credits = new Float64Array(features.length),
): Float64Array {
  const walk = new TreeWalk(trees, features, owners, new Float64Array(players), credits);
  for (const root of trees.roots) walk.visit(root);
  return walk.shapley;
}

const [UNDECIDED, PRESENT, ABSENT] = [0, 1, 2];

/** A stay has tens of thousands of paths, so nothing is allocated on the way down. */
class TreeWalk {
  private readonly standing: Uint8Array;
  private readonly decidedAt: Int32Array;
  private readonly present: number[] = [];
  private readonly absent: number[] = [];

  constructor(
    private readonly trees: Trees,
    private readonly features: Float32Array,
    private readonly owners: Owners,
    readonly shapley: Float64Array,
    private readonly credits: Float64Array,
  ) {
    this.standing = new Uint8Array(shapley.length);
    this.decidedAt = new Int32Array(shapley.length);
  }

  visit(start: number): void {
    const { columns, values, rights, unknownLeft } = this.trees;
    const { features, owners, standing, present, absent } = this;
    const decided = present.length;
    let node = start;
    for (let column = columns[node]!; column >= 0; column = columns[node]!) {
      const value = features[column]!;
      const withheld = node + (unknownLeft[node] ? 1 : rights[node]!);
      const known = value === 0 ? withheld : node + (value <= values[node]! ? 1 : rights[node]!);
      node = known === withheld || this.lacksOwnerOf(column) ? withheld : known;
      if (node === withheld) continue;
      for (const player of owners[column]!) {
        if (standing[player] === PRESENT) continue;
        this.decidedAt[player] = column;
        standing[player] = ABSENT;
        absent.push(player);
        this.visit(withheld);
        absent.pop();
        standing[player] = PRESENT;
        present.push(player);
      }
    }
    if (present.length > 0) this.credit(present, values[node]! * orderShare(present.length - 1, absent.length));
    if (absent.length > 0) this.credit(absent, -values[node]! * orderShare(present.length, absent.length - 1));
    while (present.length > decided) standing[present.pop()!] = UNDECIDED;
  }

  private lacksOwnerOf(column: number): boolean {
    for (const player of this.owners[column]!) if (this.standing[player] === ABSENT) return true;
    return false;
  }

  private credit(players: readonly number[], share: number): void {
    for (const player of players) {
      this.shapley[player]! += share;
      this.credits[this.decidedAt[player]!]! += share;
    }
  }
}
