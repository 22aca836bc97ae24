import { isRecord } from '#engine';
import type { JsonObject } from '../io/json-values';

// A resource is whatever its sender made it, so each step into one checks what it finds.

export const objectOf = (value: unknown): JsonObject => (isRecord(value) ? value : {});

export const listOf = (value: unknown): JsonObject[] => (Array.isArray(value) ? value : [value]).filter(isRecord);

export const stringOf = (value: unknown): string | undefined =>
  (typeof value === 'string' && value.trim()) || (typeof value === 'number' ? String(value) : undefined);

/** Every code and name in some CodeableConcepts or Codings. */
export function wordsOf(concepts: unknown): string[] {
  return listOf(concepts)
    .flatMap((concept) => [concept, ...listOf(concept.coding)])
    .flatMap(({ text, display, code }) => [text, display, code].map(stringOf))
    .filter((word) => word !== undefined);
}

/** Gives the id that a Reference points to. */
export type Resolver = (reference: unknown) => string | undefined;

/** The last part of `Patient/1`, of a full URL with or without a version, of `urn:uuid:…` or of a search. */
export const idInUrl = (url: string): string =>
  url
    .replace(/\/_history\/.*/, '')
    .split(/[/|=#]|^urn:uuid:/)
    .at(-1) ?? url;

export function resolver(idOfFullUrl: ReadonlyMap<string, string>): Resolver {
  return (value) => {
    const { reference, identifier } = objectOf(value);
    const url = stringOf(reference);
    return url ? (idOfFullUrl.get(url) ?? (idInUrl(url) || undefined)) : stringOf(objectOf(identifier).value);
  };
}
