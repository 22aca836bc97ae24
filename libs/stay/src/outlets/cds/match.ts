import { fhirSystemOf } from '#ehr/pure';
import type { Identifier } from '#event-log';

/** An id by which the EHR knows the patient whose chart is open. */
export interface ChartId {
  readonly value: string;
  readonly system?: string;
  /** The name of its assigner. */
  readonly assigner?: string;
  /** The code of its kind in HL7 table 0203. */
  readonly type?: string;
}

/** What a chart or a record says of its patient beside the ids. */
export interface Particulars {
  readonly sex?: string;
  /** `YYYY-MM-DD`, or its start. */
  readonly birthDate?: string;
}

export interface Chart extends Particulars {
  readonly ids: readonly ChartId[];
}

type Systems = Readonly<Record<string, string>>;

type Fit = 'none' | 'against' | 'by value' | 'with authority';

/** The kinds of number that a hospital gives its own patients. */
export const RECORD_NUMBER = /^(MRN?|PI|PT)$/;
/** The kind of an id that a FHIR server made up. It is no authority's number, though it may equal one. */
export const RESOURCE_ID = 'RI';
/** Ages are rounded, and some senders give every age from here up as one. */
const OLDEST_EXACT_AGE = 89;
const AGE_TOLERANCE_YEARS = 2;

/** One registry often has a name, an OID and a URL, so only two of a kind tell two registries apart. */
const kindOf = (authority: string): string => /^(urn|http)s?:/.exec(authority)?.[1] ?? 'name';

function fitOf(asked: ChartId, known: readonly Identifier[], systems: Systems): Fit {
  const { value, system, assigner } = asked;
  const same = known.filter((it) => it.value === value);
  const names = same.flatMap((it) => [it.authority, fhirSystemOf(it, systems) ?? '']).filter(Boolean);
  if (names.some((name) => name === system || name === assigner)) return 'with authority';
  const isMapped = same.some(({ authority }) => Object.hasOwn(systems, authority));
  if (system && (isMapped || names.some((name) => kindOf(name) === kindOf(system)))) return 'against';
  // A feed's other kinds of number have their kind after the authority, as in NORTH#SS.
  const isOfItsKind = ({ authority }: Identifier): boolean => {
    if (asked.type === RESOURCE_ID) return /^$|\/Patient$/.test(authority);
    const kind = /#(\w+)$/.exec(authority)?.[1] ?? 'MR';
    return kind === (asked.type ?? kind) || (RECORD_NUMBER.test(kind) && RECORD_NUMBER.test(asked.type ?? ''));
  };
  return same.some(isOfItsKind) ? 'by value' : 'none';
}

/** Whether a registry that both know has given them different numbers. */
function areToldApart(chart: readonly ChartId[], known: readonly Identifier[], systems: Systems): boolean {
  return chart.some(({ system }) => {
    const ours = known.filter((it) => system !== undefined && fhirSystemOf(it, systems) === system);
    return ours.length > 0 && !ours.some(({ value }) => chart.some((it) => it.system === system && it.value === value));
  });
}

/**
 * The patients whom a chart may be of. An id that agrees in its authority too settles it. A number alone counts where
 * nothing speaks against it, since an HL7 feed and a FHIR server seldom call an authority by the same name.
 */
export function matchChart<Patient extends { readonly identifiers: readonly Identifier[] }>(
  chart: readonly ChartId[],
  patients: readonly Patient[],
  systems: Systems,
): { readonly patients: Patient[]; readonly by: 'authority' | 'value'; readonly isAmbiguous: boolean } {
  const has = ({ identifiers }: Patient, fit: Fit): boolean =>
    chart.some((asked) => fitOf(asked, identifiers, systems) === fit);
  const sure = patients.filter((patient) => has(patient, 'with authority'));
  if (sure.length > 0) return { patients: sure, by: 'authority', isAmbiguous: false };
  const likely = patients.filter(
    (patient) =>
      has(patient, 'by value') && !has(patient, 'against') && !areToldApart(chart, patient.identifiers, systems),
  );
  const isAmbiguous = likely.length > 1;
  return { patients: isAmbiguous ? [] : likely, by: 'value', isAmbiguous };
}

/** Whether a record is of somebody else than the chart, by what both say. Its `age` is that in `year`. */
export function contradicts(
  chart: Particulars,
  { sex, birthDate, age, year }: Particulars & { readonly age?: number; readonly year: number },
): boolean {
  if (sex && chart.sex && sex !== chart.sex) return true;
  if (!chart.birthDate) return false;
  if (birthDate) return !birthDate.startsWith(chart.birthDate);
  const ages = [age ?? NaN, year - Number.parseInt(chart.birthDate)].map((it) => Math.min(it, OLDEST_EXACT_AGE));
  return Math.abs(ages[0]! - ages[1]!) > AGE_TOLERANCE_YEARS;
}
