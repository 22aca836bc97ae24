import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** How many seconds some work takes. */
export type Stopwatch = (work: () => Promise<unknown>) => Promise<number>;

export const wallTime: Stopwatch = async (work) => {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
};

const TICKS_PER_SECOND = 100;
const fields = (path: string): string[] =>
  readFileSync(path, 'utf8')
    .trim()
    .replace(/^.*\) /, '')
    .split(' ');

/** Of this process, its ended children and its running ones. The fields are those of proc(5). */
function cpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  const [endedUser, endedSystem] = fields('/proc/self/stat').slice(13, 15).map(Number);
  const running = fields(`/proc/self/task/${process.pid}/children`)
    .filter(Boolean)
    .flatMap((pid) => readdirSync(`/proc/${pid}/task`).map((task) => fields(`/proc/${pid}/task/${task}/schedstat`)))
    .reduce((sum, [nanoseconds]) => sum + Number(nanoseconds) / 1e9, 0);
  return (user + system) / 1e6 + (endedUser! + endedSystem!) / TICKS_PER_SECOND + running;
}

/** For a busy Linux machine. Work that overlaps in two processes counts twice, so this is the harsher measure. */
export const cpuTime: Stopwatch = async (work) => {
  const start = cpuSeconds();
  await work();
  // A child's time is booked once it has gone to sleep or been reaped.
  await sleep(20);
  return cpuSeconds() - start;
};
