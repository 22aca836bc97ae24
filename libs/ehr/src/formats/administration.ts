import { kindOfDoseUnit } from '../meaning/doses';
import { measure, type Stated, unknownVariable } from '../meaning/measure';
import { isDosed, unitOf } from '../meaning/units';
import type { Entry, Moment } from '../pure/draft';
import { quote } from '../pure/notes';
import { type CodedTerm, type Coding, findCoded, findSupportCode } from './coded-term';
import type { ReadContext } from './reader';

/** The drug in the codes and names of a product. Only those that support an organ have a term. */
export function findDrug(codings: readonly Coding[], { vocabulary }: ReadContext): CodedTerm {
  const { name, term, isNamed } = findCoded(codings, vocabulary);
  const names = codings.flatMap(({ code, display }) => display ?? code ?? []);
  const candidates = [
    isNamed ? undefined : term,
    findSupportCode(codings, vocabulary),
    ...names.map((it) => vocabulary.findDrug(it)),
    term,
  ];
  return {
    name,
    term: candidates.find((it) => it === 'ignore' || (it && (isDosed(it) || it.variable === 'sedation'))),
  };
}

export type Quantity = Omit<Stated, 'where'>;

/** One record of a drug that was given. */
export interface Administration {
  readonly start?: Moment;
  readonly end?: Moment;
  /** An amount, or an amount for each unit of time. */
  readonly dose?: Quantity;
  /** The drug in each mL. */
  readonly strength?: Quantity;
  readonly route: readonly string[];
  /** `running`: it goes on, even if no rate is stated. `stopped`: it ended at `start`. */
  readonly state?: 'running' | 'stopped';
  readonly where: string;
}

/** A dose that is given over less time than this is a bolus. The limit is model-chosen and unreviewed. */
const SHORTEST_INFUSION_MINUTES = 10;
/** A smaller volume in a product's name is that of the ampoule, which is diluted before it is given. */
const SMALLEST_BAG_ML = 20;
/** HL7 table 0162, SNOMED CT's routes, and their names. */
const OTHER_ROUTE =
  /^(PO|IM|SC|SQ|NS|IN|IH|OP|TP|TD|SL|PR|ET|ID|EP|26643006|78421000|34206005|46713006|447694001|54485002|6064005)$|oral|muscular|subcut|nasal|inhal|nebul|ophthal|topical|rectal|epidural|tracheal/i;

export function strengthOf(amount: number, unit: string | undefined, millilitres: number): Quantity | undefined {
  return amount > 0 && unit && millilitres >= SMALLEST_BAG_ML ? { value: amount / millilitres, unit } : undefined;
}

/** The strength in a name such as `Norepinephrine 4 mg in 250 mL`. */
export function strengthIn(codings: readonly Coding[]): Quantity | undefined {
  const strengths = codings.map(({ display = '' }) => {
    const [, amount, unit, volume] =
      /(?<![\d.,])(\d+(?:\.\d+)?) ?(mg|mcg|[uµμ]g|units?) ?(?:\/ ?|in (?:[^/()]*? )?)(\d+) ?ml\b/i.exec(
        display.slice(0, 200),
      ) ?? [];
    return strengthOf(Number(amount), unit, Number(volume));
  });
  return strengths.find(Boolean);
}

function rateOf({ dose, strength, start, end }: Administration): Quantity | undefined {
  if (!dose) return undefined;
  let { value, unit = '' } = dose;
  const minutes = start && end && !start.dayOnly ? (end.ms - start.ms) / 60_000 : 0;
  if (kindOfDoseUnit(unitOf(unit)) === 'bolus' && minutes >= SHORTEST_INFUSION_MINUTES && Number(value) >= 0)
    [value, unit] = [Number(value) / minutes, `${unit}/min`];
  if (kindOfDoseUnit(unitOf(unit)) === 'volume' && strength && Number(value) >= 0)
    [value, unit] = [Number(value) * Number(strength.value), unitOf(unit).replace(/^[^/]*/, strength.unit ?? '')];
  return { value, unit };
}

/** The entries of one administration. `shared` is its id, status and time of issue. */
export function entriesOfAdministration(
  drug: CodedTerm,
  given: Administration,
  shared: Entry,
  context: ReadContext,
): Entry[] {
  const { name, term } = drug;
  const { start: time, end, route, state, where } = given;
  if (term === 'ignore') return [];
  if (!term) return [{ ...unknownVariable(name), time }];
  const { variable, source } = term;
  if (shared.status === 'withdrawn') return [{ variable, source, time, ...shared }];
  const other = route.find((word) => OTHER_ROUTE.test(word));
  if (other) return [{ time, note: { kind: 'bolus', subject: variable, example: `the route is ${quote(other)}` } }];
  if (state === 'stopped') return [{ variable, source, value: 0, time, ...shared }];

  const until = end && time && end.ms > time.ms ? { time: end } : undefined;
  const rate = rateOf(given);
  if (!rate && !until && !state)
    return [{ time, note: { kind: 'bolus', subject: variable, example: 'no dose is stated' } }];
  // A bare number may be in mL/h as well as in any unit of dose.
  const isBare = rate && Number(rate.value) !== 0 && !unitOf(rate.unit ?? '') && !term.unit;
  const stated = rate && !isBare ? rate : { value: undefined };
  return measure(term, { ...stated, where }, context.conventions).map((entry) => ({
    ...entry,
    time,
    until,
    ...shared,
  }));
}
