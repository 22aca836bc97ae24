import { CARE_UNITS } from '../pure/case';
import type { Draft } from '../pure/draft';
import { clip, quote } from '../pure/notes';
import { isPossible, mayBeInOtherUnit } from '../pure/ranges';
import type { Conventions } from '../pure/settings';
import { readLabel } from './coded-values';
import type { Field } from './fields';
import { boundedId } from './ids';
import type { Mapping } from './mapping';
import { measure } from './measure';
import { isMissing, parseNumber } from './numbers';
import { nameKey } from './terms';
import { parseTime, parseTimestamp } from './times';

const PROFILE_FIELDS = [
  'patient_id',
  'encounter_id',
  'age',
  'birth_date',
  'sex',
  'care_unit',
  'admitted_at',
  'ward',
  'bed',
  'baseline_creatinine',
  'chronic_dialysis',
] as const;
export type ProfileField = (typeof PROFILE_FIELDS)[number];

export const isProfileField = (field: Field | 'ignore' | undefined): field is ProfileField =>
  PROFILE_FIELDS.some((it) => it === field);

/** Numbers mean nothing by themselves: 1 is male in PhysioNet 2012 and female in mimic3-benchmarks. */
export interface ProfileCodes {
  readonly sex: Readonly<Record<string, string>>;
  readonly careUnit?: Readonly<Record<string, string>>;
  /** How the format writes "unknown". */
  readonly unknown?: number;
}

export const PHYSIONET_CODES: ProfileCodes = {
  sex: { 0: 'female', 1: 'male' },
  careUnit: { 1: 'coronary', 2: 'cardiac_surgery', 3: 'medical', 4: 'surgical' },
  unknown: -1,
};

export interface ProfileContext {
  readonly mapping: Mapping;
  readonly conventions: Conventions;
  readonly codes?: ProfileCodes;
}

const CARE_UNIT_NAMES: readonly (readonly [RegExp, (typeof CARE_UNITS)[number]])[] = [
  [/\b(csru|cvicu|cticu|csicu)\b|cardiac (surg|vascular)|cardiothoracic/, 'cardiac_surgery'],
  [/\b(ccu|cicu|coronary)\b/, 'coronary'],
  [/\bmicu\b|^medical( icu| intensive care( unit)?)?$/, 'medical'],
  [/\bt?sicu\b|^surgical( icu| intensive care( unit)?)?$/, 'surgical'],
];

function kindOfUnit(name: string): string | undefined {
  const words = name.normalize('NFKC').toLowerCase().replace(/_/g, ' ');
  return CARE_UNIT_NAMES.find(([pattern]) => pattern.test(words))?.[1];
}

export const careUnitOf = (name: string): string => kindOfUnit(name) ?? clip(name);

const ICU_NAME = /(^|[^a-z])([a-z]{0,3}icu|ccu|csru|itu)([^a-z]|$)|intensive[ _-]care|critical[ _-]care|coronary care/i;
const BESIDE_ICU = /(^|[^a-z])(non|post|pre)[ _-]?(icu|itu|intensive|critical)/i;

export const isIcu = (name: string, mapping: Mapping): boolean =>
  (ICU_NAME.test(name) && !BESIDE_ICU.test(name)) || mapping.icu.has(nameKey(name));

/** Reads one fact about the patient into a draft. What it cannot read, or what disagrees, becomes a note. */
export function setProfile(
  draft: Draft,
  field: ProfileField,
  written: string,
  where: string,
  context: ProfileContext,
): void {
  const text = written.trim();
  if (isMissing(text) || Number(text) === context.codes?.unknown) return;
  const note = (example: string): void => {
    draft.entries.push({ note: { kind: 'profile', subject: field.replaceAll('_', ' '), example } });
  };
  const set = <Key extends keyof Draft>(key: Key, value: Draft[Key], hint = ''): void => {
    if (value === undefined) note(`${quote(text)} is not understood${hint}`);
    else if (draft[key] === undefined) draft[key] = value;
    else if (JSON.stringify(draft[key]) !== JSON.stringify(value)) note('the rows disagree, and the first was kept');
  };
  const coded = (codes: ProfileCodes['careUnit']): string => codes?.[String(Number(text))] ?? text;

  switch (field) {
    case 'patient_id':
      return set('patientId', boundedId(text));
    case 'encounter_id':
      return set('encounterId', boundedId(text));
    case 'age':
      return set('age', readAge(text));
    case 'birth_date':
      return set('birthDate', readBirthDate(text, where, context.conventions));
    case 'care_unit':
      if (draft.careUnit === kindOfUnit(draft.ward ?? '')) draft.careUnit = undefined;
      return set('careUnit', careUnitOf(coded(context.codes?.careUnit)));
    case 'ward':
      // The ward's own name must reach no prompt, so only the kind of unit that it tells stands in for a care unit.
      if (kindOfUnit(text)) draft.careUnit ??= kindOfUnit(text);
      return void (draft.ward = clip(text));
    case 'bed':
      return void (draft.bed = clip(text));
    case 'baseline_creatinine':
      return set(
        'baselineCreatinine',
        readCreatinine(text, where, context.conventions),
        ' (it is read in mg/dL unless it states a unit)',
      );
    case 'chronic_dialysis':
      return set('chronicDialysis', readYesOrNo(text));
    case 'sex': {
      const key = nameKey(coded(context.codes?.sex));
      if (/^(u|o|x|other|unknown)$/.test(key) && !context.mapping.sex.has(key)) return undefined;
      const sex = /^(m|male|man)$/.test(key) ? 'male' : /^(f|w|female|woman)$/.test(key) ? 'female' : undefined;
      return set(
        'sex',
        context.mapping.sex.get(nameKey(text)) ?? sex,
        ' (list the codes under sex in a --mapping file)',
      );
    }
    case 'admitted_at': {
      const time = parseTimestamp(text, where, context.conventions);
      if (time?.dateOnly) note('it has no time of day, so hours count from midnight');
      return set('admitted', time?.moment);
    }
  }
}

const YEARS_PER_UNIT: readonly (readonly [RegExp, number])[] = [
  [/^(|\+|a|y|yo|yrs?|years?( old)?)$/i, 1],
  [/^(mo|months?)$/i, 1 / 12],
  [/^(d|days?)$/i, 1 / 365.25],
];

function readAge(text: string): number | undefined {
  const parsed = parseNumber(text);
  const years = parsed && YEARS_PER_UNIT.find(([unit]) => unit.test(parsed.rest ?? ''))?.[1];
  if (!parsed || !years) return undefined;
  // De-identified exports write "> 89".
  return /^>\s*89/.test(text) ? 90 : parsed.value * years;
}

function readCreatinine(text: string, where: string, conventions: Conventions): number | undefined {
  const [{ value = NaN } = {}] = measure({ variable: 'creatinine' }, { value: text, where }, conventions);
  // Whatever unit it states, nobody's usual creatinine is as high as a number in µmol/L.
  return isPossible('creatinine', value) && !mayBeInOtherUnit('creatinine', value) ? value : undefined;
}

function readYesOrNo(text: string): boolean | undefined {
  const value = readLabel('renal_replacement', text)?.[0]?.value ?? parseNumber(text)?.value;
  return value === 0 || value === 1 ? value === 1 : undefined;
}

function readBirthDate(text: string, where: string, conventions: Conventions): string | undefined {
  const [, year, month = '07'] = /^(\d{4})(?:-?(0[1-9]|1[0-2]))?$/.exec(text) ?? [];
  if (year) return `${year}-${month}-01`;
  // A two-digit year could make a patient a century too young.
  return /\d{4}/.test(text) ? parseTime(text, where, conventions)?.day : undefined;
}
