import type { JsonObject } from '../../io/json-values';
import { codeStatusIn } from '../../meaning/code-status';
import { boundedId } from '../../meaning/ids';
import { unknownVariable } from '../../meaning/measure';
import type { Term } from '../../meaning/terms';
import type { Entry, Moment } from '../../pure/draft';
import { quote } from '../../pure/notes';
import { entriesOfAdministration, findDrug, type Quantity, strengthIn } from '../administration';
import type { CodedTerm, Coding } from '../coded-term';
import { findProcedure } from '../procedure';
import type { ReadContext } from '../reader';
import { quantityOf } from './observation';
import { codingsOf, issuedAt, modifierOf, momentOf, objectOf, stringOf, wordsOf } from './values';

const INTENTIONS = ['MedicationRequest', 'MedicationDispense', 'MedicationStatement'];
const DIRECTIVES = ['ServiceRequest', 'Consent', 'Flag'];
export const SUPPORT_TYPES = ['MedicationAdministration', 'Procedure', ...INTENTIONS, ...DIRECTIVES];

/** The reference to a Medication, in R4 or R5. */
export const medicationOf = (resource: JsonObject): unknown =>
  resource.medicationReference ?? objectOf(resource.medication).reference;

/** What the statuses of an administration or a procedure say of it. */
const PROGRESS: ReadonlyMap<string, 'given' | 'running' | 'stopped' | 'never' | 'planned'> = new Map([
  ['', 'given'],
  ['unknown', 'given'],
  ['completed', 'given'],
  ['in-progress', 'running'],
  ['on-hold', 'stopped'],
  ['stopped', 'stopped'],
  ['not-done', 'never'],
  ['entered-in-error', 'never'],
  ['preparation', 'planned'],
] as const);

/** Where R4 and R5 keep the time. R5 spells `occurence` so in MedicationAdministration. */
const TIME_FIELDS = ['effective', 'performed', 'occurence', 'occurrence'];

function timesOf(resource: JsonObject, context: ReadContext): { start?: Moment; end?: Moment; isPeriod: boolean } {
  const field = (type: string): unknown => TIME_FIELDS.map((name) => resource[name + type]).find(Boolean);
  const { start, end } = objectOf(field('Period') ?? resource.period ?? objectOf(resource.provision).period);
  return {
    start: momentOf(start ?? field('DateTime'), context),
    end: momentOf(end, context),
    isPeriod: start !== undefined,
  };
}

/** The entries of a resource that gives, orders or limits treatment. `drugs` is what its Medication says. */
export function readSupport(
  type: string,
  resource: JsonObject,
  drugs: readonly Coding[],
  context: ReadContext,
): Entry[] {
  const id = stringOf(resource.id);
  const shared: Entry = { id: id && `${type}/${boundedId(id)}`, issued: issuedAt(resource, context) };
  const status = stringOf(resource.status) ?? '';
  const isDrug = type.startsWith('Medication');
  const own = codingsOf(isDrug ? (resource.medicationCodeableConcept ?? resource.medication) : resource.code);
  const codings = [...own, ...drugs, { display: stringOf(objectOf(medicationOf(resource)).display) }];
  const limit = isDrug
    ? undefined
    : codeStatusIn([...wordsOf(resource.code), ...(type === 'Consent' ? wordsOf(resource.category) : [])]);
  if (limit !== undefined && DIRECTIVES.includes(type)) return readDirective(resource, limit, shared, context);

  const coded: CodedTerm & { value?: number } = isDrug ? findDrug(codings, context) : findProcedure(codings, context);
  const { term } = coded;
  const times = timesOf(resource, context);
  const time = times.start ?? momentOf(resource.authoredOn, context);
  const isDone = type === 'MedicationAdministration' || type === 'Procedure';
  const progress = isDone ? PROGRESS.get(status) : 'planned';
  if (term === 'ignore') return [];
  if (!term) {
    const isStub = progress === 'never' && id !== undefined && coded.name === 'no code';
    return isStub ? [{ ...shared, status: 'withdrawn' }] : isDone ? [{ ...unknownVariable(coded.name), time }] : [];
  }
  const { variable, source } = term;
  if (progress === 'planned') return [{ time, note: { kind: 'ordered', subject: variable } }];
  if (progress === 'never' && id) return [{ variable, source, time, ...shared, status: 'withdrawn' }];
  const obstacle =
    progress === undefined || progress === 'never' ? `the status is ${quote(status)}` : modifierOf(resource);
  if (obstacle) return [{ time, note: { kind: 'status', subject: variable, example: obstacle } }];

  // What was stopped and states no end had ended by the time that this was written.
  const isOpen = progress === 'stopped' && times.isPeriod && time && (shared.issued ?? 0) > time.ms;
  const end = times.end ?? (isOpen ? { ...time, ms: shared.issued ?? 0 } : undefined);
  const state =
    progress === 'running' ? progress : (progress === 'stopped' && !end) || (!time && end) ? 'stopped' : undefined;
  if (!isDrug) {
    const value = state === 'stopped' ? 0 : (coded.value ?? limit ?? 1);
    const until = coded.value === undefined && end && time ? { time: end } : undefined;
    const isEndless = progress === 'given' && value === 1 && !until && coded.value === undefined && limit === undefined;
    const note = isEndless
      ? ({ kind: 'assumed', subject: `A procedure states no end, so ${variable} is taken to go on` } as const)
      : undefined;
    return [{ variable, value, time: time ?? end, until, note, ...shared }];
  }
  const dosage = objectOf(resource.dosage);
  const given = {
    start: time ?? end,
    end,
    state,
    dose: doseOf(dosage, term),
    strength: strengthIn(codings),
    route: wordsOf(dosage.route),
  } as const;
  return entriesOfAdministration(coded, { ...given, where: shared.id ?? type }, shared, context);
}

function doseOf({ rateQuantity, rateRatio, dose }: JsonObject, term: Term): Quantity | undefined {
  const { numerator, denominator } = objectOf(rateRatio);
  const [amount, time] = [quantityOf(numerator, term), quantityOf({ value: 1, ...objectOf(denominator) }, undefined)];
  const ratio = amount && { value: Number(amount.value) / Number(time?.value), unit: `${amount.unit}/${time?.unit}` };
  return quantityOf(rateQuantity, term) ?? ratio ?? quantityOf(dose, term);
}

/** A code status is in force while its order, consent or flag is. */
function readDirective(resource: JsonObject, limit: 0 | 1, shared: Entry, context: ReadContext): Entry[] {
  const variable = 'treatment_limit';
  const { start, end } = timesOf(resource, context);
  const time =
    start ??
    momentOf(resource.authoredOn ?? resource.dateTime ?? resource.date ?? objectOf(resource.meta).lastUpdated, context);
  const { status, intent = 'order', doNotPerform } = resource;
  const isOver = status === 'inactive' || status === 'completed' || status === 'revoked';
  if (status === 'entered-in-error' || (isOver && !end && shared.issued === undefined))
    return [{ variable, time, ...shared, status: 'withdrawn' }];
  if (
    (status !== 'active' && !isOver) ||
    intent === 'proposal' ||
    intent === 'plan' ||
    (doNotPerform === true && limit === 0)
  )
    return [{ time, note: { kind: 'ordered', subject: variable } }];
  const ended = end ?? (isOver && time ? { ms: shared.issued ?? 0, local: time.local } : undefined);
  if (isOver && limit === 1 && (ended?.ms ?? 0) <= (time?.ms ?? 0)) return [{ variable, value: 0, time, ...shared }];
  return [{ variable, value: limit, time, until: ended && { time: ended }, ...shared }];
}
