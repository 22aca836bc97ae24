import type { Section } from '#evaluation/pure';
import { print, table } from './output';

export function printSections(sections: readonly Section[]): void {
  for (const { title, notes, rows } of sections) {
    print(`${table([title, ...notes].map((line) => [line]))}\n\n${table(rows)}\n`);
  }
}
