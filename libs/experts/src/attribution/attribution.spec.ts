import fc from 'fast-check';
import { seededRandom } from '#engine';
import { allCoalitions, enumeratedShapley, largestGap } from '#test/shapley';
import { dot } from '../maths';
import { keptColumns, playersByMagnitude } from './owners';
import { ShapleyQuadrature } from './quadrature';
import { treeShapleyValues, treesSchema } from './tree-shap';

const RUNS = { seed: 1, numRuns: 40 };

function estimate(players: number, pairs: number, game: (coalition: Uint8Array) => number) {
  const quadrature = ShapleyQuadrature.for(players, 200);
  return quadrature.shapleyValues(quadrature.coalitions(pairs).map(game));
}

describe('Shapley values by quadrature', () => {
  it('equal exact enumeration for any game, once the budget covers every pair', () => {
    fc.assert(
      fc.property(fc.integer({ min: 0, max: 7 }), fc.nat(), (players, seed) => {
        const random = seededRandom(seed);
        const values = allCoalitions(players).map(() => 10 * random());
        const game = (coalition: Uint8Array) => values[coalition.reduce((bits, is, at) => bits | (is << at), 0)]!;
        expect(largestGap(estimate(players, 64, game), enumeratedShapley(players, values))).toBeLessThan(1e-6);
      }),
      RUNS,
    );
  });

  it('are exact from a small sample where players interact only in twos', () => {
    fc.assert(
      fc.property(fc.integer({ min: 8, max: 45 }), fc.nat(), (players, seed) => {
        const random = seededRandom(seed);
        const own = Array.from({ length: players }, random);
        const game = (coalition: Uint8Array) => dot(own, coalition) + 3 * coalition[0]! * coalition[5]!;
        const expected = own.map((value, player) => value + (player === 0 || player === 5 ? 1.5 : 0));
        expect(largestGap(estimate(players, 64, game), expected)).toBeLessThan(1e-3);
      }),
      RUNS,
    );
  });

  it('close in on exact enumeration as the sample grows, and always add up', () => {
    const weights = Array.from({ length: 11 }, (_, player) => Math.sin(player + 1));
    const game = (coalition: Uint8Array) => Math.tanh(dot(weights, coalition) - 0.5);
    const exact = enumeratedShapley(11, allCoalitions(11).map(game));
    const [coarse, fine] = [estimate(11, 30, game), estimate(11, 200, game)];
    expect(largestGap(fine, exact)).toBeLessThan(largestGap(coarse, exact) / 3);
    expect(coarse.reduce((sum, value) => sum + value)).toBeCloseTo(
      exact.reduce((sum, value) => sum + value),
      7,
    );
  });

  it('rank players by how far their columns lie from zero, over all steps', () => {
    const columns = [['a'], ['b'], ['b', 'c'], []].map((sources) => ({ group: sources.join(), sources }));
    const features = Float32Array.of(1, 0, 0, 9, 1, -1, 1.1, 9);
    expect(playersByMagnitude(columns, ['a', 'b', 'c', 'd'], features)).toEqual(['b', 'a', 'c', 'd']);
  });
});

describe('TreeSHAP', () => {
  // Columns of one variable, of two as in a ratio, and of none as for the elapsed time.
  const owners = [[0], [0], [1], [2], [3], [0, 1], [2, 4], [1, 2], []];

  function randomTrees(random: () => number) {
    const tables: Record<string, number[]> = { roots: [], columns: [], values: [], rights: [], unknownLeft: [] };
    const grow = (depth: number) => {
      const isLeaf = depth === 0 || random() < 0.15;
      const at = tables.columns!.push(isLeaf ? -1 : Math.floor(random() * owners.length)) - 1;
      tables.values!.push(2 * random() - 1);
      tables.unknownLeft!.push(Number(random() < 0.5));
      tables.rights!.push(0);
      if (isLeaf) return;
      grow(depth - 1);
      tables.rights![at] = tables.columns!.length - at;
      grow(depth - 1);
    };
    for (let tree = 0; tree < 4; tree++) {
      tables.roots!.push(tables.columns!.length);
      grow(5);
    }
    return treesSchema.parse(tables);
  }

  it('equals exact enumeration, also for columns that need two variables', () => {
    fc.assert(
      fc.property(fc.nat(), (seed) => {
        const random = seededRandom(seed);
        const trees = randomTrees(random);
        const features = Float32Array.from(owners, () => (random() > 0.1 ? 2 * random() - 1 : 0));
        const values = allCoalitions(5).map((coalition) => {
          const row = Float32Array.from(keptColumns(owners, [coalition]), (kept, column) => kept * features[column]!);
          return trees.roots.reduce((sum, node) => {
            while (trees.columns[node]! >= 0) {
              const value = row[trees.columns[node]!]!;
              node += (value === 0 ? trees.unknownLeft[node] : value <= trees.values[node]!) ? 1 : trees.rights[node]!;
            }
            return sum + trees.values[node]!;
          }, 0);
        });
        expect(largestGap(treeShapleyValues(trees, features, owners, 5), enumeratedShapley(5, values))).toBeLessThan(
          1e-9,
        );
      }),
      RUNS,
    );
  });
});
