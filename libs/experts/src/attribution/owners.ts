import type { Column } from '../features/layout';
import type { Coalition } from './coalitions';

/** For each column, the players that must all be present for it to keep its value. */
export type Owners = readonly (readonly number[])[];

/** A source that is no player was not measured, so its columns are zero whoever is present. */
export function ownersOf(columns: readonly Column[], players: readonly string[]): Owners {
  const numbers = new Map(players.map((player, number) => [player, number]));
  return columns.map(({ sources }) =>
    sources.every((source) => numbers.has(source)) ? sources.map((source) => numbers.get(source)!) : [],
  );
}

/** From the player whose columns lie farthest from zero, since withholding it changes the input most. */
export function playersByMagnitude(
  columns: readonly Column[],
  players: readonly string[],
  features: Float32Array,
): string[] {
  const squares = new Map<string, number>();
  columns.forEach(({ sources }, column) => {
    let sum = 0;
    for (let at = column; at < features.length; at += columns.length) sum += features[at]! * features[at]!;
    for (const source of sources) squares.set(source, (squares.get(source) ?? 0) + sum);
  });
  return players.toSorted((one, other) => (squares.get(other) ?? 0) - (squares.get(one) ?? 0));
}

/** Coalitions by columns: 1 where the column keeps its value, and 0 where it is withheld. */
export function keptColumns(owners: Owners, coalitions: readonly Coalition[]): Uint8Array {
  const kept = new Uint8Array(coalitions.length * owners.length).fill(1);
  owners.forEach((players, column) => {
    for (const player of players) {
      for (let row = 0; row < coalitions.length; row++) {
        if (!coalitions[row]![player]) kept[row * owners.length + column] = 0;
      }
    }
  });
  return kept;
}
