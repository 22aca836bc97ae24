import type { Platform } from './platform';

/** Something that a platform opens once, on first use, and closes with itself. */
export interface Resource<Value> {
  open(platform: Platform): Value | Promise<Value>;
  close?(value: Value): unknown;
}

export function defineResource<Value>(resource: Resource<Value>): Resource<Value> {
  return resource;
}
