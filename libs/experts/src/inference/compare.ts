import type { ExpertsResult, FusionResult } from '../pure';

/** Another processor sums in another order. Stored values have four decimals or more. */
const TOLERANCE = 1e-3;
const RISK_TOLERANCE = 1e-4;

function firstDifference(recorded: unknown, fresh: unknown, path: string): string | undefined {
  if (typeof recorded === 'object' && recorded && typeof fresh === 'object' && fresh) {
    for (const key of [...new Set([...Object.keys(recorded), ...Object.keys(fresh)])].sort()) {
      const difference = firstDifference(
        Reflect.get(recorded, key),
        Reflect.get(fresh, key),
        path ? `${path}.${key}` : key,
      );
      if (difference) return difference;
    }
    return undefined;
  }
  const tolerance = path.endsWith('risk') ? RISK_TOLERANCE : TOLERANCE;
  const close = typeof recorded === 'number' && typeof fresh === 'number' && Math.abs(recorded - fresh) <= tolerance;
  if (close || recorded === fresh) return undefined;
  const shown = (value: unknown): string => JSON.stringify(value) ?? 'absent';
  return `${path} was recorded as ${shown(recorded)}, and is now ${shown(fresh)}`;
}

/** How a fresh result differs from the recorded one, beyond what rounding explains. */
export function compareResults<Result extends ExpertsResult | FusionResult>(
  recorded: Result,
  fresh: Result,
): string | undefined {
  return firstDifference(recorded.risk, fresh.risk, 'risk') ?? firstDifference(recorded, fresh, '');
}
