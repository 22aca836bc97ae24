import { dot, linearSolver } from '../maths';

/** For each player, 1 where it is present. */
export type Coalition = Uint8Array;

function choose(total: number, size: number): number {
  let ways = 1;
  for (let taken = 0; taken < size; taken++) ways = (ways * (total - taken)) / (taken + 1);
  return Math.round(ways);
}

/** How many pairs to draw of each size from 1 to half: all single players, then the other sizes by turns. */
function pairsBySize(players: number, budget: number): number[] {
  const available = Array.from({ length: Math.floor(players / 2) }, (_, index) => {
    const size = index + 1;
    return choose(players, size) / (2 * size === players ? 2 : 1);
  });
  const counts = available.map((all, index) => (index === 0 ? all : 1));
  let left = budget - counts.reduce((sum, count) => sum + count, 0);
  while (left > 0 && counts.some((count, index) => count < available[index]!)) {
    for (let index = 1; index < counts.length && left > 0; index++) {
      if (counts[index] === available[index]) continue;
      counts[index]!++;
      left--;
    }
  }
  return counts;
}

/** Distinct pairs of a coalition and its complement. Players take turns, so that each is drawn about equally often. */
function drawPairs(players: number, size: number, count: number, random: () => number): Coalition[] {
  const drawn = new Map<string, Coalition[]>();
  let waiting: number[] = [];
  while (drawn.size < count) {
    if (waiting.length < size) waiting = Array.from({ length: players }, (_, player) => player);
    const members = new Uint8Array(players);
    for (let taken = 0; taken < size; taken++)
      members[waiting.splice(Math.floor(random() * waiting.length), 1)[0]!] = 1;
    const others = members.map((member) => 1 - member);
    drawn.set((members[0] ? members : others).join(''), [members, others]);
  }
  return [...drawn.values()].flat();
}

/**
 * Shapley values by weighted regression on sampled coalitions (Lundberg and Lee, 2017), each paired with its
 * complement (Covert and Lee, 2021). They are exact where players interact at most in twos, and for any game
 * once the budget covers every pair.
 */
export class CoalitionSample {
  /** Everybody, then nobody, then the pairs. */
  readonly coalitions: Coalition[];
  private readonly weights = [0, 0];
  private readonly solve: (b: ArrayLike<number>) => Float64Array;

  constructor(
    private readonly players: number,
    pairs: number,
    random: () => number,
  ) {
    this.coalitions = [new Uint8Array(players).fill(1), new Uint8Array(players)];
    pairsBySize(players, pairs).forEach((count, index) => {
      const size = index + 1;
      const shapleyKernel = 1 / (size * (players - size)) / (2 * size === players ? 2 : 1);
      for (const coalition of drawPairs(players, size, count, random)) {
        this.coalitions.push(coalition);
        this.weights.push(shapleyKernel / count);
      }
    });
    const gram = Array.from({ length: players }, () => new Float64Array(players));
    this.coalitions.forEach((coalition, index) => {
      gram.forEach((row, player) => {
        if (!coalition[player]) return;
        for (let other = 0; other < players; other++) row[other]! += this.weights[index]! * coalition[other]!;
      });
    });
    this.solve = linearSolver(gram);
  }

  /** From the game's value for each of `coalitions`. The result adds up to everybody's value less nobody's. */
  shapleyValues(values: ArrayLike<number>): Float64Array {
    const total = values[0]! - values[1]!;
    if (this.players < 2) return new Float64Array(this.players).fill(total);
    const gains = new Float64Array(this.players);
    this.coalitions.forEach((coalition, index) => {
      const gain = this.weights[index]! * (values[index]! - values[1]!);
      for (let player = 0; player < this.players; player++) gains[player]! += gain * coalition[player]!;
    });
    const everybody = this.coalitions[0]!;
    const [free, spread] = [this.solve(gains), this.solve(everybody)];
    const excess = (dot(free, everybody) - total) / dot(spread, everybody);
    return free.map((value, player) => value - excess * spread[player]!);
  }
}
