import { seededRandom } from '#engine';
import { dot } from '../maths';
import { type Coalition, complementOf, drawCoalitions } from './coalitions';
import { GamePrior } from './game-prior';

const CANDIDATES_FOR_EACH_PAIR = 4;
/** With fewer pairs than players, not even their own effects could be told apart. */
const LEAST_PAIRS_FOR_EACH_PLAYER = 1.4;

/** A coalition, and what remains unknown of its contrast given those of the coalitions chosen so far. */
interface Candidate {
  readonly coalition: Coalition;
  readonly shapleyCovariance: Float64Array;
  variance: number;
  /** Its row of the Cholesky factor: one entry for each choice. */
  readonly factor: Float64Array;
}

/** Everybody comes first, which makes the values add up. Each later choice leaves them the least variance. */
function choose(players: number, pairs: number): Candidate[] {
  const prior = new GamePrior(players);
  const drawn = drawCoalitions(players, CANDIDATES_FOR_EACH_PAIR * pairs, seededRandom(players));
  const waiting = drawn.map((coalition) => ({
    coalition,
    shapleyCovariance: prior.shapleyCovariance(coalition),
    variance: prior.covariance(coalition, coalition),
    factor: new Float64Array(pairs),
  }));
  const chosen: Candidate[] = [];
  for (let step = 0, best = 0; step < Math.min(pairs, drawn.length); step++) {
    const choice = waiting.splice(best, 1)[0]!;
    const deviation = Math.sqrt(choice.variance);
    choice.factor[step] = deviation;
    chosen.push(choice);

    let bestGain = -1;
    waiting.forEach((candidate, index) => {
      const { coalition, shapleyCovariance, factor } = candidate;
      const shared = (prior.covariance(coalition, choice.coalition) - dot(choice.factor, factor, step)) / deviation;
      factor[step] = shared;
      candidate.variance -= shared * shared;
      addScaled(shapleyCovariance, -shared / deviation, choice.shapleyCovariance);
      const gain = dot(shapleyCovariance, shapleyCovariance) / candidate.variance;
      if (gain > bestGain) [best, bestGain] = [index, gain];
    });
  }
  return chosen;
}

function addScaled(sum: Float64Array, scale: number, term: Float64Array): void {
  for (let index = 0; index < sum.length; index++) sum[index]! += scale * term[index]!;
}

/**
 * Shapley values by Bayesian quadrature: their posterior mean under `GamePrior`, given the game's value for some
 * pairs of a coalition and its complement. They are exact where players interact at most in twos, and for any game
 * once the budget covers every pair.
 *
 * The pairs and their weights depend on the number of players alone, so one rule serves many stays. Choosing them
 * takes only arithmetic and square roots, which every machine rounds alike.
 */
export class ShapleyQuadrature {
  private static readonly made = new Map<string, ShapleyQuadrature>();

  private readonly paired: readonly Coalition[];
  private readonly chosen: readonly Candidate[];

  static for(players: number, pairs: number): ShapleyQuadrature {
    const key = `${players}:${pairs}`;
    if (!this.made.has(key)) this.made.set(key, new ShapleyQuadrature(players, pairs));
    return this.made.get(key)!;
  }

  private constructor(
    private readonly players: number,
    pairs: number,
  ) {
    this.chosen = players ? choose(players, this.enough(pairs)) : [];
    const halves = players ? this.chosen.map(({ coalition }) => coalition) : [new Uint8Array()];
    this.paired = halves.flatMap((coalition) => [coalition, complementOf(coalition)]);
  }

  /** Everybody and nobody, then the other pairs from the most telling down. A smaller budget takes the first ones. */
  coalitions(pairs: number): readonly Coalition[] {
    return this.paired.slice(0, 2 * this.enough(pairs));
  }

  /** From the game's value for each of `coalitions`. The result adds up to everybody's value less nobody's. */
  shapleyValues(values: ArrayLike<number>): Float64Array {
    const shapley = new Float64Array(this.players);
    const surprises = new Float64Array(this.chosen.length);
    for (let step = 0; step < Math.min(this.chosen.length, values.length / 2); step++) {
      const { factor, shapleyCovariance } = this.chosen[step]!;
      const contrast = values[2 * step]! - values[2 * step + 1]!;
      surprises[step] = (contrast - dot(surprises, factor, step)) / factor[step]!;
      addScaled(shapley, surprises[step]! / factor[step]!, shapleyCovariance);
    }
    return shapley;
  }

  private enough(pairs: number): number {
    return Math.max(pairs, Math.ceil(LEAST_PAIRS_FOR_EACH_PLAYER * this.players));
  }
}
