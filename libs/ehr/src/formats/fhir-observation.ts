import type { JsonObject } from '../io/json-values';
import { readLabel } from '../meaning/coded-values';
import { type Stated, unreadable } from '../meaning/measure';
import { measurableOf, type Term } from '../meaning/terms';
import { exactMoment, parseTime } from '../meaning/times';
import { conversion, unitOf } from '../meaning/units';
import type { Entry } from '../pure/draft';
import { clip } from '../pure/notes';
import { findCoded } from './coded-term';
import { listOf, objectOf, stringOf, wordsOf } from './fhir-values';
import { addObservation, statusOf } from './observation-row';
import type { ReadContext } from './reader';

/** The entries of an Observation: its own value and its components. */
export function readObservation(resource: JsonObject, line: string, context: ReadContext): Entry[] {
  const { conventions, vocabulary } = context;
  const id = stringOf(resource.id);
  const where = id ? `Observation/${clip(id)}` : line;
  const period = objectOf(resource.effectivePeriod);
  // An amount belongs to the end of its period, and no value is known before that.
  const written = [resource.effectiveDateTime, resource.effectiveInstant, period.end, period.start]
    .map(stringOf)
    .find(Boolean);
  const effective = written === undefined ? undefined : parseTime(written, where, conventions);
  const shared: Entry = {
    id: id && clip(id, 200),
    time: exactMoment(effective),
    status: statusOf(stringOf(resource.status) ?? ''),
    issued: issuedAt(resource, context),
  };
  if (shared.status === 'withdrawn' && !resource.code) return [shared];
  if (written !== undefined && !effective && !/^\d{4}(-\d\d)?$/.test(written))
    return [unreadable(where, 'its time is not a date and time')];

  const entries: Entry[] = [];
  const components = listOf(resource.component);
  for (const part of [resource, ...components]) {
    const code = objectOf(part.code);
    const codings = listOf(code.coding).map((it) => ({
      code: stringOf(it.code),
      display: stringOf(it.display),
      system: stringOf(it.system),
    }));
    const { name, term, note } = findCoded([...codings, { display: stringOf(code.text) }], vocabulary);
    const stated = valueOf(part, typeof term === 'object' ? term : undefined);
    const isPanel = part === resource && (components.length > 0 || resource.hasMember !== undefined);
    if (isPanel && stated.value === undefined) continue;
    const from = entries.length;
    addObservation(entries, { ...stated, name, term, where }, shared, conventions);
    if (note) for (const entry of entries.slice(from)) entry.note ??= note;
  }
  return entries.length === 0 && shared.status === 'withdrawn' ? [shared] : entries;
}

/** When this version of a resource was written. */
export function issuedAt(resource: JsonObject, { conventions }: ReadContext): number | undefined {
  const written = stringOf(objectOf(resource.meta).lastUpdated) ?? stringOf(resource.issued);
  return written === undefined
    ? undefined
    : parseTime(written, 'issued', { ...conventions, dateOrder: 'dmy' })?.moment.ms;
}

function valueOf(part: JsonObject, term: Term | undefined): Omit<Stated, 'where'> {
  const { value, comparator, code, unit } = objectOf(part.valueQuantity);
  if (stringOf(value) !== undefined) {
    const units = [code, unit].map(stringOf).filter((it) => it !== undefined);
    // `code` may belong to any system, and `unit` may be any text.
    const known = units.find((it) => term && unitOf(it) !== '' && conversion(measurableOf(term), unitOf(it)));
    const limit = stringOf(comparator);
    return {
      value: limit || typeof value !== 'number' ? `${limit ?? ''}${stringOf(value)}` : value,
      unit: known ?? units[0],
    };
  }
  const labels = wordsOf(part.valueCodeableConcept);
  if (labels.length > 0)
    return { value: labels.find((label) => term && readLabel(term.variable, label)) ?? labels.at(-1) };
  if (typeof part.valueBoolean === 'boolean') return { value: part.valueBoolean };
  const plain = [part.valueInteger, part.valueDecimal, part.valueString].map(stringOf).find(Boolean);
  const other = Object.keys(part).find((key) => /^value(?!Quantity|String)[A-Z]/.test(key));
  return { value: plain ?? other };
}
