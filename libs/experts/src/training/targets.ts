/** What became of a stay. Only `died` is required, and none of it is ever an input. */
export interface Outcome {
  readonly died: boolean;
  readonly lengthOfStayDays?: number;
  /** Days from admission to a recorded death, in hospital or later. */
  readonly survivalDays?: number;
}

const DEATH_HORIZONS_DAYS = [10, 30, 180, 730];
const STAY_HORIZONS_DAYS = [7, 14];
/** Graded targets are used where at least this share of the labels has a length of stay. */
const GRADABLE_SHARE = 0.9;

export function areGradable(outcomes: readonly Outcome[]): boolean {
  return (
    outcomes.filter((outcome) => outcome.lengthOfStayDays !== undefined).length >= GRADABLE_SHARE * outcomes.length
  );
}

/**
 * How bad the outcome was, then the auxiliary targets. An early death counts for more than a late one, and a
 * survivor who stayed long or died soon afterwards for more than one who went home: each label teaches more.
 */
export function gradedTargets({ died, lengthOfStayDays, survivalDays }: Outcome): number[] {
  const stay = lengthOfStayDays ?? 0;
  const deathDay = died ? (survivalDays ?? stay) : (survivalDays ?? Infinity);
  const laterDeath = 0.55 * Math.exp(-Math.max(deathDay - stay, 0) / 150);
  const longStay = Math.min(1, Math.log(Math.max(stay, 5) / 5) / Math.log(8));
  const grade = died
    ? 0.8 + 0.2 * Math.exp(-(Math.max(stay, 2) - 2) / 15)
    : laterDeath + 0.2 * (1 - laterDeath) * longStay;
  return [
    grade,
    ...DEATH_HORIZONS_DAYS.map((days) => Number(deathDay <= days)),
    ...STAY_HORIZONS_DAYS.map((days) => Number(died || stay > days)),
  ];
}
