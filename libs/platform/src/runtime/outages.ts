import { backOff } from 'exponential-backoff';
import { messageOf } from '#engine';
import { isOutage } from '#event-log';
import type { Signals } from '../signals';

/** A command gives up on an outage soon, and does only its own work. A service waits, and does anyone's. */
export type Mode = 'command' | 'service';

/** How long a port waits for a server that is down. */
export const OUTAGE_SECONDS: Readonly<Record<Mode, number>> = { command: 60, service: 3600 };

/** What says how long to wait for the database, and hears of the waiting. */
export interface OutagePolicy {
  readonly mode: Mode;
  readonly closing: AbortSignal;
  readonly signals: Signals;
}

const WAITS = { delayFirstAttempt: true, startingDelay: 100, maxDelay: 2000, numOfAttempts: Infinity };
const COMMAND_DEADLINE_MS = 60_000;
const WARNING_INTERVAL_MS = 10_000;
let warnedAt = 0;

/** Repeats a database call through an outage: a service for as long as it takes, a command for a minute. */
export function retryThroughOutage<Value>(
  { mode, closing, signals }: OutagePolicy,
  call: () => Promise<Value>,
): Promise<Value> {
  const deadline = mode === 'service' ? Infinity : Date.now() + COMMAND_DEADLINE_MS;
  const retry = (error: unknown, failures: number): boolean => {
    if (!isOutage(error) || Date.now() > deadline || closing.aborted) return false;
    // The first failure may be no more than a deadlock, or a data folder changing hands.
    if (failures > 1 && Date.now() - warnedAt > WARNING_INTERVAL_MS) {
      warnedAt = Date.now();
      signals.emit('warning', `waiting for the database: ${messageOf(error)}`);
    }
    return true;
  };
  // Nearly every call succeeds at once, and needs none of the library's machinery.
  return call().catch((error: unknown) => {
    if (!retry(error, 1)) throw error;
    return backOff(call, { ...WAITS, retry: (again, failures) => retry(again, failures + 1) });
  });
}
