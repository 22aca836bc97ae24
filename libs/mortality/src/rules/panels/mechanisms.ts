import type { Department } from '../definitions/departments';

const MOST_MECHANISMS = 3;

const wordsOf = (text: string): string =>
  ` ${text
    .toLowerCase()
    .replace(/[^\p{L}\d]+/gu, ' ')
    .trim()} `;

const sought = new WeakMap<readonly string[], readonly string[]>();

/** A trigger that ends with a hyphen is the start of a word. */
function soughtFor(triggers: readonly string[]): readonly string[] {
  if (!sought.has(triggers))
    sought.set(
      triggers,
      triggers.map((it) => (it.endsWith('-') ? wordsOf(it).trimEnd() : wordsOf(it))),
    );
  return sought.get(triggers)!;
}

/** Whole words only, so that `pH` is not found in "physiologic". The speaker's own department comes first. */
export function mechanismsIn(text: string, departments: readonly Department[], own?: Department): string[] {
  const words = wordsOf(text);
  const named = [...(own ? [own] : []), ...departments].flatMap(({ mechanism, triggers }) =>
    mechanism && soughtFor(triggers).some((it) => words.includes(it)) ? [mechanism] : [],
  );
  return [...new Set(named)].slice(0, MOST_MECHANISMS);
}
