import type { Mode, Platform } from './platform';

/** How long a port waits for a server that is down. */
export const OUTAGE_SECONDS: Readonly<Record<Mode, number>> = { command: 60, service: 3600 };

/** Something that a platform opens once, on first use, and closes with itself. */
export interface Resource<Value> {
  open(platform: Platform): Value | Promise<Value>;
  close?(value: Value): unknown;
}

export function defineResource<Value>(resource: Resource<Value>): Resource<Value> {
  return resource;
}
