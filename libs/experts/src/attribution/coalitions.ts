/** For each player, 1 where it is present. */
export type Coalition = Uint8Array;

export const complementOf = (coalition: Coalition): Coalition => coalition.map((member) => 1 - member);

/**
 * Everybody, then coalitions of all sizes alike. No two are the same or each other's complement, so there are fewer
 * than `count` where the players are few.
 */
export function drawCoalitions(players: number, count: number, random: () => number): Coalition[] {
  const everybody = new Uint8Array(players).fill(1);
  const drawn = new Map<string, Coalition>([[everybody.join(''), everybody]]);
  while (drawn.size < Math.min(count, 2 ** (players - 1))) {
    const waiting = Array.from({ length: players }, (_, player) => player);
    const members = new Uint8Array(players);
    for (let left = 1 + Math.floor(random() * Math.floor(players / 2)); left > 0; left--) {
      members[waiting.splice(Math.floor(random() * waiting.length), 1)[0]!] = 1;
    }
    drawn.set((members[0] ? members : complementOf(members)).join(''), members);
  }
  return [...drawn.values()];
}
