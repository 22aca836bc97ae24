import { z } from 'zod';
import { InputError, isRecord } from '#engine';
import type { JsonObject } from '../io/json-values';
import { LIMITS } from '../io/limits';
import { type Field, findField, unitNameOf } from '../meaning/fields';
import { boundedId } from '../meaning/ids';
import { unreadable } from '../meaning/measure';
import { isProfileField, setProfile } from '../meaning/profile';
import { nameKey } from '../meaning/terms';
import { parseAtHour, parseTime } from '../meaning/times';
import { fhirReferencesSchema, identifierSet, WINDOW_HOURS } from '../pure/case';
import type { Draft } from '../pure/draft';
import { clip, quote } from '../pure/notes';
import { addObservation, circumstancesOf, readPeriod, type StatedObservation } from './observation-row';
import { attempt, type Drafted, type ReadContext, refuseOverflow } from './reader';

// prettier-ignore
const STRUCTURE = [
  'profile', 'observations', 'warnings', 'id', 'issued', 'discharged', 'deliberate',
  'patientIdentifiers', 'fhirReferences', 'atHour', 'fromHour', 'unreadHours', 'since',
] as const;
type Key = Field | (typeof STRUCTURE)[number];

const MOST_CARRIED_WARNINGS = 200;
const MOST_IDENTIFIERS = 200;

interface Keyed {
  readonly known: Partial<Record<Key, unknown>>;
  readonly others: [string, unknown][];
}

const keyCache = new Map<string, { key: Key | undefined; rank: number }>();

function builtInKey(name: string): { key: Key | undefined; rank: number } {
  let found = keyCache.get(name);
  if (!found) {
    const field = findField(name);
    found = { key: STRUCTURE.find((it) => nameKey(it) === nameKey(name)) ?? field?.field, rank: field?.rank ?? 0 };
    if (keyCache.size < 1000 && name.length < 100) keyCache.set(name, found);
  }
  return found;
}

/** Sorts an object's keys by meaning, whatever their letter case. */
function keyed(object: JsonObject, { mapping }: ReadContext): Keyed {
  const result: Keyed = { known: {}, others: [] };
  for (const [name, value] of Object.entries(object)) {
    const mapped = mapping.columns.size > 0 ? mapping.columns.get(nameKey(name)) : undefined;
    if (value === null || mapped === 'ignore') continue;
    const { key, rank } = mapped ? { key: mapped, rank: 0 } : builtInKey(name);
    if (key && (rank === 0 || result.known[key] === undefined)) result.known[key] = value;
    else result.others.push([name, value]);
  }
  return result;
}

const textOf = (value: unknown): string =>
  value === undefined ? '' : typeof value === 'object' ? JSON.stringify(value).slice(0, 100) : String(value).trim();

/** The cases of a wrapper such as `{"cases": [...]}`, or else the value itself. */
export function unwrapCases(value: JsonObject): readonly unknown[] {
  const lists = Object.entries(value).filter(([, inner]) => Array.isArray(inner));
  const [name = '', list] = lists[0] ?? [];
  const isWrapper = lists.length === 1 && /^(cases|stays|data|items|records|results|rows)$/i.test(name);
  return isWrapper && !Object.keys(value).some((key) => findField(key)?.field === 'case_id')
    ? (list as unknown[])
    : [value];
}

/** One observation with its case's id, as a table's row is when it is saved as JSON. */
export function isFlatRow(value: JsonObject, context: ReadContext): boolean {
  const { known } = keyed(value, context);
  return known.observations === undefined && known.variable !== undefined;
}

/** A table's row with a time, and a column for each variable. */
export function isWideRow(value: JsonObject, context: ReadContext): boolean {
  if ('observations' in value || 'variable' in value) return false;
  const { known, others } = keyed(value, context);
  const isTimed = (known.time ?? known.hour ?? known.minute) !== undefined;
  const isMeasured = ([name]: [string, unknown]): boolean => typeof context.vocabulary.find(name) === 'object';
  return isTimed && (known.observations ?? known.variable ?? known.profile) === undefined && others.some(isMeasured);
}

/** Reads Consilium's own JSON: a whole case, a fragment of one, or the output of `inspect`. */
export function readNative(value: JsonObject, place: string, context: ReadContext): Drafted {
  const { known, others } = keyed(value, context);
  const id = known.case_id ?? known.encounter_id ?? (known.variable === undefined ? known.id : undefined);
  const caseId = typeof id === 'string' || Number.isSafeInteger(id) ? textOf(id) : '';
  return attempt('native', place, caseId || undefined, () => {
    if (!caseId) {
      throw new InputError(
        id === undefined
          ? 'The case has no caseId'
          : 'caseId must be a text that is not empty, or a whole number of up to 15 digits',
      );
    }
    const draft: Draft = { caseId, entries: [] };
    readIdentifiers(draft, known.patientIdentifiers);
    readFhirReferences(draft, known.fhirReferences);
    if (!context.isFragment) readWindow(draft, known);
    if (known.variable !== undefined && known.observations === undefined) {
      readProfile(draft, { known, others: [] }, context);
      readObservation(draft, value, place.replace(/^.*:(?=\d+$)/, 'line '), context);
      return draft;
    }
    readProfile(draft, { known, others }, context);
    if (isRecord(known.profile)) readProfile(draft, keyed(known.profile, context), context);
    else if (known.profile !== undefined) throw new InputError('profile must be an object');

    const observations = isRecord(known.observations) ? [known.observations] : known.observations;
    if (!Array.isArray(observations) && !(observations === undefined && context.isFragment)) {
      throw new InputError(observations === undefined ? 'The case has no observations' : 'observations must be a list');
    }
    refuseOverflow((observations?.length ?? 0) > LIMITS.rowsPerCase);
    (observations as unknown[] | undefined)?.forEach((observation, index) => {
      const where = `observations[${index}]`;
      if (isRecord(observation)) readObservation(draft, observation, where, context);
      else draft.entries.push(unreadable(where, 'it is not an object'));
    });

    if (Array.isArray(known.warnings) && known.warnings.length > 0 && !context.isFragment) {
      const texts = known.warnings.filter((warning) => typeof warning === 'string');
      draft.warnings = texts.slice(0, MOST_CARRIED_WARNINGS).map((warning) => clip(warning, 4000));
    }
    // Only a case that has been read before has a list of warnings, and its units were settled then.
    if (Array.isArray(known.warnings)) for (const entry of draft.entries) delete entry.unitless;
    if (known.discharged === true) draft.state = 'discharged';
    if (known.deliberate === true) draft.deliberate = true;
    if (known.issued !== undefined) {
      draft.issued = parseTime(textOf(known.issued), 'issued', context.conventions)?.moment.ms;
      for (const entry of draft.entries) entry.issued ??= draft.issued;
    }
    return draft;
  });
}

const identifierPart = z.union([z.string().trim().max(500), z.int().transform(String)]);
const identifiersSchema = z
  .array(z.object({ value: identifierPart.refine(Boolean), authority: identifierPart.nullish() }))
  .max(MOST_IDENTIFIERS);

function readFhirReferences(draft: Draft, stated: unknown): void {
  if (stated === undefined) return;
  draft.fhirReferences = fhirReferencesSchema.safeParse(stated).data;
  if (!draft.fhirReferences)
    throw new InputError('fhirReferences must be a list such as ["Patient/p1", "Encounter/e1"]');
}

function readIdentifiers(draft: Draft, stated: unknown): void {
  if (stated === undefined) return;
  const { data } = identifiersSchema.safeParse(stated);
  if (!data) {
    throw new InputError(
      `patientIdentifiers must be a list of up to ${MOST_IDENTIFIERS} short texts as {value, authority}`,
    );
  }
  const identifiers = data.map(({ value, authority }) => (authority ? { value, authority } : { value }));
  if (identifiers.length > 0) draft.patientIdentifiers = identifierSet(identifiers);
}

/** `fromHour` follows from the rest. */
function readWindow(draft: Draft, { atHour, unreadHours }: Keyed['known']): void {
  if (atHour !== undefined) {
    draft.atHour = parseAtHour(textOf(atHour));
    if (draft.atHour === undefined) throw new InputError('atHour must be a number of hours from 0 up, or "latest"');
  }
  if (typeof unreadHours === 'number' && unreadHours > 0 && unreadHours < Infinity && draft.atHour !== 'latest') {
    draft.recordEndHour = (draft.atHour ?? WINDOW_HOURS) + unreadHours;
  }
}

function readProfile(draft: Draft, { known, others }: Keyed, context: ReadContext): void {
  for (const [key, value] of Object.entries(known) as [Field, unknown][]) {
    if (isProfileField(key)) setProfile(draft, key, textOf(value), 'profile', context);
  }
  for (const [name, value] of others) {
    const term = context.vocabulary.find(name);
    if (typeof term === 'object' && (term.variable === 'weight' || term.variable === 'height')) {
      addObservation(
        draft.entries,
        { name, term, value: textOf(value), where: 'profile' },
        { hour: 0 },
        context.conventions,
      );
    } else if (term !== 'ignore') draft.entries.push({ note: { kind: 'field', subject: clip(name) } });
  }
}

function readObservation(draft: Draft, object: JsonObject, where: string, context: ReadContext): void {
  const { known, others } = keyed(object, context);
  const { entries } = draft;
  const { conventions, vocabulary } = context;
  const name = textOf(known.variable);
  if (!name) return void entries.push(unreadable(where, 'it names no variable'));
  const hour = typeof known.since === 'number' ? known.since : known.hour;
  const cell = (field: Field): string => textOf(known[field]);
  const when = readPeriod(
    cell,
    where,
    conventions,
    entries,
    Number.isFinite(hour) ? { hour: Number(hour) } : undefined,
  );
  if (!when) return;
  for (const [other] of others) {
    const field = findField(other)?.field;
    if (field !== 'value' && field !== 'unit') entries.push({ note: { kind: 'field', subject: clip(other) } });
  }
  const { value } = known;
  if (typeof value === 'object') return void entries.push(unreadable(where, `${quote(textOf(value))} is not a value`));

  const shared: Draft['entries'][number] = when;
  const id = known.result_id ?? known.id;
  if (id !== undefined) shared.id = boundedId(textOf(id));
  if (known.issued !== undefined) shared.issued = parseTime(textOf(known.issued), where, conventions)?.moment.ms;
  const stated = { name, term: vocabulary.find(name), where, ...valuesOf(object, known), ...circumstancesOf(cell) };
  addObservation(entries, stated, shared, conventions);
}

/** An observation's value with its unit, and whatever other keys give it again. */
function valuesOf(object: JsonObject, known: Keyed['known']): Pick<StatedObservation, 'value' | 'unit' | 'others'> {
  const asValue = (value: unknown): string | number => (typeof value === 'number' ? value : textOf(value));
  const names = Object.keys(object);
  const [values, units] = [
    names.filter((it) => builtInKey(it).key === 'value'),
    names.filter((it) => builtInKey(it).key === 'unit'),
  ];
  if (values.length < 2) return { value: asValue(known.value), unit: textOf(known.unit) };
  const [first, ...others] = values
    .sort((a, b) => builtInKey(a).rank - builtInKey(b).rank)
    .map((name) => {
      const unit = unitNameOf(name, units, units[0]);
      return { value: asValue(object[name] ?? ''), unit: unit === undefined ? '' : textOf(object[unit] ?? '') };
    });
  return { value: first?.value, unit: first?.unit, others };
}
