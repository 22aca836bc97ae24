import { codeStatusIn } from '../meaning/code-status';
import { readLabel } from '../meaning/coded-values';
import type { Stated } from '../meaning/measure';
import { BLOOD_PRESSURE, type Term } from '../meaning/terms';
import type { Entry } from '../pure/draft';
import type { Conventions } from '../pure/settings';
import type { CodedTerm } from './coded-term';
import { addObservation } from './observation-row';

const PRESSURES = ['systolic_bp', 'diastolic_bp'];

/** Of the codes and texts of a coded value, the one that can be read, if any. */
export function pickLabel(labels: readonly string[], term: Term | undefined): string | number | undefined {
  const limit = term?.variable === 'treatment_limit' ? codeStatusIn(labels) : undefined;
  return limit ?? labels.find((label) => term && readLabel(term.variable, label));
}

/** The entries of one coded result. `shared` is its time, status and id. */
export function entriesOfResult(coded: CodedTerm, stated: Stated, shared: Entry, conventions: Conventions): Entry[] {
  const { name, term, isNamed } = coded;
  const entries: Entry[] = [];
  addObservation(entries, { ...stated, name, term }, shared, conventions);
  if (typeof term !== 'object') return entries;
  // A withdrawal counts whatever it has for a value: "cancelled", say, or nothing.
  if (shared.status === 'withdrawn' && !entries.some(({ variable }) => variable)) {
    const variables = term.variable === BLOOD_PRESSURE ? PRESSURES : [term.variable];
    return variables.map((variable) => ({ variable, source: term.source, ...shared }));
  }
  if (shared.status === 'corrected' && term.variable !== BLOOD_PRESSURE)
    for (const entry of entries)
      if (entry.note?.kind === 'unreadable') Object.assign(entry, { variable: term.variable, source: term.source });
  if (isNamed) for (const entry of entries) entry.note ??= { kind: 'named', subject: term.variable };
  return entries;
}
