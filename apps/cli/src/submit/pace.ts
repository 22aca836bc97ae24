import { setTimeout as sleep } from 'node:timers/promises';

/** After a stall, at most this much of the lost time is made up for. */
const CATCH_UP_MILLISECONDS = 100;
/** Node's timers overflow a little above this. */
const LONGEST_SLEEP_MILLISECONDS = 2_000_000_000;

/** Sleeps until a time on `performance.now()`'s clock. */
export async function sleepUntil(time: number): Promise<void> {
  for (let left = time - performance.now(); left > 0; left = time - performance.now()) {
    await sleep(Math.min(left, LONGEST_SLEEP_MILLISECONDS));
  }
}

/** Returns a function whose calls resolve evenly spaced, and no more often than `perSecond`. */
export function pacer(perSecond: number | undefined): () => Promise<void> {
  let next: number | undefined;
  return async () => {
    if (perSecond === undefined) return;
    const now = performance.now();
    const due = Math.max(next ?? now, now - CATCH_UP_MILLISECONDS);
    next = due + 1000 / perSecond;
    await sleepUntil(due);
  };
}
