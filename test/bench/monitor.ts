// A bedside monitor for the benchmarks of the live feed, and what its messages cost.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { seededRandom, statusOf } from '#engine';
import type { Platform } from '#platform';
import { acceptFragment } from '#stay/host/feed';
import { query } from '#test/stack';

export const MINUTES_A_DAY = 1440;

/** Each sign's level, the size of its daily swing and of its noise, and its decimals. None reaches a critical limit. */
const SIGNS = [
  ['heart_rate', 88, 12, 0],
  ['respiratory_rate', 18, 4, 0],
  ['systolic_bp', 122, 14, 0],
  ['diastolic_bp', 66, 8, 0],
  ['oxygen_saturation', 96, 2, 0],
  ['temperature', 37.2, 0.3, 1],
] as const;
const TESTS = { creatinine: 1.3, lactate: 1.6, potassium: 4.1, sodium: 139, platelets: 210, bun: 24, wbc: 11 };

/** Six vital signs each minute, urine each hour, and seven tests every six hours. */
export function valuesAt(minute: number): object[] {
  const random = seededRandom(minute);
  const hour = minute / 60;
  const swing = Math.sin((2 * Math.PI * minute) / MINUTES_A_DAY);
  const vitals = SIGNS.map(([variable, level, size, decimals]) => {
    return { variable, hour, value: Number((level + size * (swing / 2 + random() - 0.5)).toFixed(decimals)) };
  });
  const urine = minute % 60 === 30 ? [{ variable: 'urine_output', hour, value: 70 }] : [];
  const tests =
    minute % 360 === 45 ? Object.entries(TESTS).map(([variable, value]) => ({ variable, hour, value })) : [];
  return [...vitals, ...urine, ...tests];
}

export const valuesFrom = (minute: number, minutes: number): object[] =>
  Array.from({ length: minutes }, (_, more) => valuesAt(minute + more)).flat();

export function messageOf(caseId: string, observations: readonly object[], isFirst = false): Buffer {
  const profile = isFirst ? { age: 67, sex: 'female', ward: 'MICU', bed: '4' } : undefined;
  return Buffer.from(JSON.stringify({ caseId, profile, observations }));
}

/** Sends a message as if it came at `sentAt`, so that the feed is no replay, and waits until nothing more is due. */
export async function sendAt(platform: Platform, sentAt: number, message: Buffer): Promise<string> {
  const { now } = Date;
  Date.now = () => sentAt;
  const { stays } = await acceptFragment(platform, message).finally(() => (Date.now = now));
  const { stayId } = stays[0]!;
  await rested(platform, stayId);
  return stayId;
}

/** It asks the process, since asking the log would add to what is measured. */
async function rested(platform: Platform, stayId: string): Promise<void> {
  while (statusOf((await platform.deliberations.current(stayId, 0))!) === 'running')
    await once(platform.signals, 'committed');
}

function cpuMsOf(pid: number): number {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]!.split(' ');
    return 10 * (Number(fields[11]) + Number(fields[12]));
  } catch {
    return 0;
  }
}

export interface Cpu {
  /** Milliseconds of the process and its children, where the models run. */
  readonly product: number;
  /** Milliseconds of the database's sessions. Its background writers are not counted. */
  readonly database: number;
}

/** Starts counting, on Linux with a PostgreSQL of this machine. The function that it returns gives the count. */
export async function countCpu(pid: number, databaseUrl: string): Promise<() => Promise<Cpu>> {
  const read = async (): Promise<Record<keyof Cpu, Map<number, number>>> => {
    const own = 'SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()';
    const sessions = (await query(databaseUrl, own)).map((row) => row.pid);
    const family = execFileSync('ps', ['-o', 'pid=', '-p', `${pid}`, '--ppid', `${pid}`], { encoding: 'utf8' });
    const timesOf = (pids: number[]) => new Map(pids.map((each) => [each, cpuMsOf(each)]));
    return { database: timesOf(sessions), product: timesOf(family.trim().split(/\s+/).map(Number)) };
  };
  const before = await read();
  return async () => {
    const after = await read();
    const spent = (part: keyof Cpu) =>
      [...after[part]].reduce((sum, [id, ms]) => sum + ms - (before[part].get(id) ?? 0), 0);
    return { product: spent('product'), database: spent('database') };
  };
}
