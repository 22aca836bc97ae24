import { z } from 'zod';
import { variableIn, type Catalogue, type Variable } from '#ehr/pure';
import { compareText } from '#engine';
import type { Limits } from './limits';
import { asShown, isFurther, recentOf, SIDES, type Reading, type Readings, type Side } from './readings';

export const readingSchema = z.object({
  hour: z.number(),
  value: z.number(),
  source: z.enum(['line', 'cuff']).optional(),
  cuff: z.number().optional(),
});

/** A reading beyond a critical limit. */
export const breachSchema = readingSchema.extend({
  variable: z.string(),
  side: z.enum(['low', 'high']),
  limit: z.number(),
  /** The hour from which every reading up to this one was beyond the limit. */
  since: z.number(),
  /** A later reading within the limit, which does not yet outweigh those before it. */
  latest: readingSchema.optional(),
});
export type Breach = z.infer<typeof breachSchema>;

export interface Breaches {
  /** They need attention now. The one furthest beyond its limit is first. */
  readonly critical: Breach[];
  /** A last reading that those before it contradict: an artefact, or the start of something. */
  readonly unconfirmed: Breach[];
}

interface Context {
  readonly readings: Readings;
  readonly catalogue: Catalogue;
  readonly limits: Limits;
  /** A bedside value from before this hour says nothing of the present. */
  readonly freshFrom: number;
}

/** Signs that come from one sensor fail together, so they do not confirm each other. */
const sensorOf = (variable: string): string =>
  variable.endsWith('_bp') ? 'pressure' : variable.endsWith('_rate') ? 'leads' : variable;
const SAME_MOMENT_HOURS = 0.25;

/** The readings that speak for the present. A test stands until it is repeated. */
function standing({ kind }: Variable, series: readonly Reading[], freshFrom: number): readonly Reading[] {
  const { hour } = series.at(-1)!;
  if (kind !== 'lab' && hour < freshFrom) return [];
  return kind === 'vital' ? recentOf(series) : series.filter((reading) => reading.hour === hour);
}

function breachOf(variable: Variable, side: Side, context: Context): { breach: Breach; sure: boolean } | undefined {
  const limit = context.limits[variable.name]?.[side === 'low' ? 'below' : 'above'];
  if (limit === undefined || limit === null) return undefined;
  const series = context.readings.get(variable.name)!;
  const isBeyond = ({ value }: Reading): boolean => isFurther(side, value, limit);
  const recent = standing(variable, series, context.freshFrom);
  const beyond = recent.filter(isBeyond);
  const [reading, last] = [beyond.at(-1), series.at(-1)!];
  if (!reading) return undefined;

  const lone = variable.kind === 'vital' && beyond.length === 1;
  const [lowest, highest] = variable.plausible;
  if (lone && (reading !== last || reading.value < lowest || reading.value > highest)) return undefined;
  const before = series.slice(0, series.indexOf(reading));
  const first = series[before.findLastIndex((earlier) => !isBeyond(earlier)) + 1]!;
  const breach = {
    ...asShown(reading),
    variable: variable.name,
    side,
    limit,
    since: asShown(first).hour,
    ...(last.hour > reading.hour && { latest: asShown(last) }),
  };
  return { breach, sure: !lone || recent.length === 1 };
}

/** How far beyond its limit a value lies, in units of the way from the reference range to that limit. */
function excessOf({ variable, side, value, limit }: Breach, catalogue: Catalogue): number {
  const normal = variableIn(catalogue, variable)?.reference?.[side];
  // A limit at the very edge of the range has no such way.
  return Math.abs(value - limit) / (Math.abs(limit - (normal ?? limit)) || Math.abs(limit) / 4 || 1);
}

/**
 * A vital sign counts where two of its last three readings are beyond a limit, so one normal reading does not end
 * hours of shock, and one wild reading does not begin them. A lone last reading counts all the same where no other
 * is near it in time, or where another sensor's went beyond its limit at the same moment.
 */
export function breachesOf(context: Context): Breaches {
  const { readings, catalogue } = context;
  const found = [...readings.keys()].flatMap((name) =>
    SIDES.flatMap((side) => breachOf(variableIn(catalogue, name)!, side, context) ?? []),
  );
  const lone = found.filter(({ sure }) => !sure).map(({ breach }) => breach);
  const unconfirmed = lone.filter((breach) =>
    lone.every(
      ({ variable, hour }) =>
        sensorOf(variable) === sensorOf(breach.variable) || Math.abs(hour - breach.hour) > SAME_MOMENT_HOURS,
    ),
  );
  const critical = found
    .map(({ breach }) => breach)
    .filter((breach) => !unconfirmed.includes(breach))
    .sort((a, b) => excessOf(b, catalogue) - excessOf(a, catalogue) || compareText(a.variable, b.variable));
  return { critical, unconfirmed };
}
