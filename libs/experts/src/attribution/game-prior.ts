import type { Coalition } from './coalitions';

/** The sum of the players' strengths. More of it expects interactions among more players. */
const TOTAL_STRENGTH = 4;
/** The first player is expected to be about e to this power times as strong as the last. */
const DECAY = 3;
/** So large that the prior says next to nothing of a player's own effect. */
const OWN_EFFECT_VARIANCE = 1e5;

/**
 * A Gaussian prior over a game's contrasts: a coalition's value less that of its complement, on which alone Shapley
 * values depend. A contrast is a sum of interactions among odd numbers of players. Each is independent of the others,
 * and its variance is the product of its players' strengths.
 */
export class GamePrior {
  private readonly strengths: Float64Array;

  /** Players are numbered from the one that is expected to matter most. */
  constructor(players: number) {
    let strength = 1;
    const falling = Float64Array.from({ length: players }, () => (strength *= players / (players + DECAY)));
    const total = falling.reduce((sum, value) => sum + value, 0);
    this.strengths = falling.map((value) => (TOTAL_STRENGTH * value) / total);
  }

  /** Between two coalitions' contrasts. */
  covariance(one: Coalition, other: Coalition): number {
    let [rising, falling, own] = [1, 1, 0];
    for (let player = 0; player < one.length; player++) {
      const agreement = this.strengths[player]! * (1 - 2 * (one[player]! ^ other[player]!));
      rising *= 1 + agreement;
      falling *= 1 - agreement;
      own += agreement;
    }
    return (rising - falling) / 2 + OWN_EFFECT_VARIANCE * own;
  }

  /** Between a coalition's contrast and each Shapley value, which has an equal share of its player's interactions. */
  shapleyCovariance(coalition: Coalition): Float64Array {
    const signed = this.strengths.map((strength, player) => (coalition[player] ? strength : -strength));
    // Entry k sums the products of every k players.
    const products = new Float64Array(signed.length + 1).fill(1, 0, 1);
    signed.forEach((value, player) => {
      for (let size = player + 1; size > 0; size--) products[size]! += value * products[size - 1]!;
    });
    return signed.map((value) => {
      let [ofOthers, shares] = [0, OWN_EFFECT_VARIANCE];
      for (let others = 0; others < signed.length; others++) {
        ofOthers = products[others]! - value * ofOthers;
        if (others % 2 === 0) shares += ofOthers / (others + 1);
      }
      return value * shares;
    });
  }
}
