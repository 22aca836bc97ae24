import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '#engine';
import { isOutage } from '#event-log';
import type { Platform } from '../platform';

const FIRST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 2000;
const COMMAND_DEADLINE_MS = 60_000;
const WARNING_INTERVAL_MS = 10_000;
let warnedAt = 0;

/** Repeats a database call through an outage: a service for as long as it takes, a command for a minute. */
export async function patiently<Value>(platform: Platform, call: () => Promise<Value>): Promise<Value> {
  const deadline = platform.mode === 'service' ? Infinity : Date.now() + COMMAND_DEADLINE_MS;
  for (let wait = FIRST_WAIT_MS; ; wait = Math.min(wait * 2, LONGEST_WAIT_MS)) {
    try {
      return await call();
    } catch (error) {
      if (!isOutage(error) || Date.now() > deadline || platform.closing.aborted) throw error;
      // The first failure may be no more than a deadlock, or a data folder changing hands.
      if (wait > FIRST_WAIT_MS && Date.now() - warnedAt > WARNING_INTERVAL_MS) {
        warnedAt = Date.now();
        platform.signals.emit('warning', `waiting for the database: ${messageOf(error)}`);
      }
      await sleep(wait);
    }
  }
}
