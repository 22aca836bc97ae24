import { hash } from 'node:crypto';

const DIGIT_NINE = 0x39;

/** JSON in the one form that RFC 8785 allows. Undefined members are left out; NaN and infinities are refused. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(isInOrder(value) ? value : withSortedKeys(value)) ?? 'null';
}

/** True of what was read from the log, which then needs no copy. */
function isInOrder(value: unknown): boolean {
  if (typeof value === 'number') return Number.isFinite(value);
  if (typeof value !== 'object' || value === null) return true;
  if (Array.isArray(value)) return value.every(isInOrder);
  let previous = '';
  for (const name in value) {
    if (name < previous || !isInOrder((value as Record<string, unknown>)[name])) return false;
    previous = name;
  }
  return !('toJSON' in value);
}

/** A sorted copy, so that the runtime's own, far quicker, serialiser can do the writing. */
function withSortedKeys(value: unknown): unknown {
  if (typeof value === 'number' && !Number.isFinite(value)) throw new TypeError(`${value} has no JSON form`);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(withSortedKeys);

  const record = value as Record<string, unknown>;
  const names = sortNames(Object.keys(record));
  const copy: Record<string, unknown> = Object.hasOwn(record, '__proto__') ? Object.create(null) : {};
  let hasIndex = false;
  for (const name of names) {
    copy[name] = withSortedKeys(record[name]);
    hasIndex ||= name.charCodeAt(0) <= DIGIT_NINE;
  }
  // An object lists names such as "10" first and by value, in whatever order they were added.
  return hasIndex ? new Proxy(copy, { ownKeys: () => names }) : copy;
}

/** By UTF-16 code unit. Objects are mostly small or sorted already, where insertion beats `Array.sort`. */
function sortNames(names: string[]): string[] {
  if (names.length > 32) return names.sort();
  for (let next = 1; next < names.length; next++) {
    const name = names[next] as string;
    let place = next;
    for (; place > 0 && (names[place - 1] as string) > name; place--) names[place] = names[place - 1] as string;
    names[place] = name;
  }
  return names;
}

export function sha256(data: string | Uint8Array): string {
  return hash('sha256', data, 'hex');
}

/** The SHA-256 of a value's canonical JSON, in hex. */
export function digestOf(value: unknown): string {
  return sha256(canonicalJson(value));
}
