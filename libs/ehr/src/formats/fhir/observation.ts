import type { JsonObject } from '../../io/json-values';
import { boundedId } from '../../meaning/ids';
import { type Stated, unreadable } from '../../meaning/measure';
import type { Term } from '../../meaning/terms';
import type { Entry } from '../../pure/draft';
import { clip, quote } from '../../pure/notes';
import { entriesOfResult, pickLabel } from '../coded-result';
import { findCoded, pickUnit } from '../coded-term';
import type { ReadContext } from '../reader';
import { joinSpecimens, type Specimen, specimenInName, specimenOf } from '../specimen';
import { codingsOf, issuedAt, listOf, modifierOf, momentOf, objectOf, stringOf, wordsOf } from './values';

export interface Observed {
  readonly entries: Entry[];
  /** Only a name says what was measured, and `hint` is what that name says of the specimen. */
  readonly isNamed?: boolean;
  readonly hint?: Specimen;
}

const STATUSES: ReadonlyMap<string, Entry['status']> = new Map([
  ...['', 'final', 'unknown', 'appended'].map((it) => [it, undefined] as const),
  ...['registered', 'preliminary'].map((it) => [it, 'preliminary'] as const),
  ...['amended', 'corrected'].map((it) => [it, 'corrected'] as const),
  ...['cancelled', 'canceled', 'entered-in-error', 'cannot-be-obtained'].map((it) => [it, 'withdrawn'] as const),
]);

/** The entries of an Observation: its own value and its components. */
export function readObservation(
  resource: JsonObject,
  id: string | undefined,
  line: string,
  context: ReadContext,
): Observed {
  const where = id ? `Observation/${clip(id)}` : line;
  const period = objectOf(resource.effectivePeriod);
  const events = [objectOf(resource.effectiveTiming).event].flat();
  // An amount belongs to the end of its period, and no value is known before that.
  const written = [resource.effectiveDateTime, resource.effectiveInstant, period.end, period.start, events.at(-1)]
    .map(stringOf)
    .find(Boolean);
  const status = (stringOf(resource.status) ?? '').toLowerCase().replace(/[_ ]/g, '-');
  const shared: Entry = {
    id: id && boundedId(id),
    time: momentOf(written, context),
    status: STATUSES.get(status),
    issued: issuedAt(resource, context),
  };
  const isWithdrawn = shared.status === 'withdrawn';
  if (isWithdrawn && (!resource.code || (id && !shared.time))) return { entries: [shared] };
  if (written !== undefined && !shared.time && !/^\d{4}(-\d\d)?$/.test(written))
    return { entries: [unreadable(where, 'its time is not a date and time')] };
  const obstacle = isWithdrawn ? undefined : obstacleOf(resource, status);

  const entries: Entry[] = [];
  const components = listOf(resource.component);
  let isNamed = false;
  for (const part of [resource, ...components]) {
    const coded = findCoded(codingsOf(part.code), context.vocabulary);
    const term = typeof coded.term === 'object' ? coded.term : undefined;
    const stated = valueOf(part, term);
    const isPanel = part === resource && (components.length > 0 || resource.hasMember !== undefined);
    if (isPanel && stated.value === undefined) continue;
    isNamed ||= coded.isNamed ?? false;
    const example = obstacle ?? modifierOf(part);
    if (term && example) entries.push({ ...shared, note: { kind: 'status', subject: term.variable, example } });
    else
      entries.push(
        ...entriesOfResult(coded, { ...stated, value: stated.value ?? null, where }, shared, context.conventions),
      );
  }
  if (entries.length === 0 && isWithdrawn) entries.push(shared);
  const names = isNamed || components.length > 0 ? wordsOf(resource.code) : [];
  const hint = specimenInName([...names, ...wordsOf(resource.bodySite), ...wordsOf(resource.method)]);
  return { entries, isNamed: isNamed || undefined, hint };
}

/** Why an Observation cannot be taken for a measurement of the patient. */
function obstacleOf(resource: JsonObject, status: string): string | undefined {
  if (!STATUSES.has(status)) return `the status is ${quote(status)}`;
  const isOfAnother = listOf(resource.focus).some(
    ({ reference }) =>
      /^(Patient|RelatedPerson)\//.test(stringOf(reference) ?? '') &&
      reference !== objectOf(resource.subject).reference,
  );
  return isOfAnother ? 'its focus is somebody else' : modifierOf(resource);
}

export const readSpecimen = ({ type, collection }: JsonObject): Specimen | undefined =>
  joinSpecimens([specimenOf(wordsOf(type))], specimenInName(wordsOf(objectOf(collection).bodySite)));

export function quantityOf(quantity: unknown, term: Term | undefined): Omit<Stated, 'where'> | undefined {
  const { value, comparator, code, unit } = objectOf(quantity);
  if (stringOf(value) === undefined) return undefined;
  const limit = stringOf(comparator);
  return {
    value: limit || typeof value !== 'number' ? `${limit ?? ''}${stringOf(value)}` : value,
    // `code` may belong to any system, and `unit` may be any text.
    unit: pickUnit([code, unit].map(stringOf), term),
  };
}

function valueOf(part: JsonObject, term: Term | undefined): Omit<Stated, 'where'> {
  const quantity = quantityOf(part.valueQuantity, term);
  if (quantity) return quantity;
  const labels = wordsOf(part.valueCodeableConcept);
  if (labels.length > 0) return { value: pickLabel(labels, term) ?? labels.at(-1) };
  if (typeof part.valueBoolean === 'boolean') return { value: part.valueBoolean };
  const plain = [part.valueInteger, part.valueDecimal, part.valueString].map(stringOf).find(Boolean);
  const other = Object.keys(part).find((key) => /^value(?!Quantity|String)[A-Z]/.test(key));
  return { value: plain === undefined ? other : (pickLabel([plain], term) ?? plain) };
}
