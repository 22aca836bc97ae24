import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

// A gateway leaves its address in the data folder, so that `submit` finds it on whatever port it took.
const fileIn = (dataDir: string): string => join(dataDir, 'gateway.json');

/** Returns a function that takes the address back. */
export function announceAddress(dataDir: string, url: string): () => void {
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    writeFileSync(fileIn(dataDir), JSON.stringify({ format: 1, url, pid: process.pid }));
  } catch {
    // In a container the folder may be read-only. `submit --url` still works.
  }
  return () => {
    if (announcedAddress(dataDir) === url) rmSync(fileIn(dataDir), { force: true });
  };
}

/** The address of the gateway that runs on this data folder, if it is still alive. */
export function announcedAddress(dataDir: string): string | undefined {
  if (!existsSync(fileIn(dataDir))) return undefined;
  try {
    const { url, pid } = JSON.parse(readFileSync(fileIn(dataDir), 'utf8')) as { url: string; pid: number };
    process.kill(pid, 0);
    return url;
  } catch {
    return undefined;
  }
}
