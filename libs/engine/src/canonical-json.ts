import { hash } from 'node:crypto';

const DIGIT_NINE = 0x39;

/** JSON in the one form that RFC 8785 allows. Undefined members are left out; NaN and infinities are refused. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(inOrder(value)) ?? 'null';
}

/** With sorted names, so that the runtime's own, far quicker, serialiser can write it. What is in order is not copied. */
function inOrder(value: unknown): unknown {
  if (typeof value === 'number' && !Number.isFinite(value)) throw new TypeError(`${value} has no JSON form`);
  if (typeof value !== 'object' || value === null) return value;
  return Array.isArray(value) ? listInOrder(value) : recordInOrder(value as Record<string, unknown>);
}

function listInOrder(list: readonly unknown[]): readonly unknown[] {
  let copy: unknown[] | undefined;
  for (let index = 0; index < list.length; index++) {
    const item = inOrder(list[index]);
    if (item !== list[index]) (copy ??= [...list])[index] = item;
  }
  return copy ?? list;
}

function recordInOrder(record: Record<string, unknown>): object {
  let previous = '';
  for (const name in record) {
    if (name < previous) return sortedCopy(record);
    previous = name;
  }
  let copy: Record<string, unknown> | undefined;
  for (const name in record) {
    const member = inOrder(record[name]);
    if (member !== record[name]) (copy ??= { ...record })[name] = member;
  }
  return copy ?? ('toJSON' in record ? { ...record } : record);
}

function sortedCopy(record: Record<string, unknown>): object {
  const names = sortNames(Object.keys(record));
  const copy: Record<string, unknown> = Object.hasOwn(record, '__proto__') ? Object.create(null) : {};
  let hasIndex = false;
  for (const name of names) {
    copy[name] = inOrder(record[name]);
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
