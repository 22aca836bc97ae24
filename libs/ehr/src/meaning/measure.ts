import { InputError } from '#engine';
import { isPossible } from '../pure/build-case';
import { type Entry, NON_ARTERIAL_GAS } from '../pure/draft';
import { clip, type Note, quote } from '../pure/notes';
import type { Conventions } from '../pure/settings';
import { readLabel } from './coded-values';
import { isMissing, isPlainNumber, type ParsedNumber, parseNumber } from './numbers';
import { BLOOD_PRESSURE, type Term } from './terms';
import { conversion, correctUnit, unitOf } from './units';

/** Input that can be read in two ways. It rejects the case, since either guess could be wrong. */
export class AmbiguityError extends InputError {}

export interface Stated {
  readonly value: string | number | boolean | null | undefined;
  readonly unit?: string;
  /** Names the row in a warning, such as `line 12`. */
  readonly where: string;
}

export const unreadable = (where: string, cause: string): Entry => ({
  note: { kind: 'unreadable', example: `${where} (${cause})` },
});

export const unknownVariable = (name: string): Entry => ({ note: { kind: 'unknown', subject: clip(name) } });

/** Turns a stated value into entries in canonical units, or into a note on why it cannot. The caller adds the time. */
export function measure(term: Term, stated: Stated, conventions: Conventions = {}): Entry[] {
  const { variable, source } = term;
  const { value, where } = stated;
  const isNumeric = variable !== BLOOD_PRESSURE && variable !== NON_ARTERIAL_GAS;
  if (typeof value === 'number' && isNumeric && Number.isFinite(value)) {
    return [convert(term, { value }, stated, conventions)];
  }
  const text = String(value ?? '').trim();
  if (isNumeric && isPlainNumber(text)) {
    return [convert(term, { value: Number(text) }, stated, conventions)];
  }
  if (text.includes('/')) {
    const pressures = readPressures(term, { ...stated, value: text }, conventions);
    if (pressures) return pressures;
  }
  const labelled = readLabel(variable, text);
  if (labelled) return labelled.map((coded) => ({ ...coded, source }));
  if (isMissing(text)) return [leftOut(term, { kind: 'absent', subject: variable })];
  const parsed = variable === BLOOD_PRESSURE ? undefined : parseNumber(text);
  if (!parsed || (parsed.rest && !fitsUnit(term, parsed.rest, stated.unit))) {
    return [unreadable(where, `${quote(text)} is not a value of ${variable}`)];
  }
  return [convert(term, parsed, { ...stated, value: text }, conventions)];
}

/** It keeps its variable, so that a correction to "no result" still replaces the value before it. */
const leftOut = ({ variable, source }: Term, note: Note): Entry =>
  variable === BLOOD_PRESSURE ? { note } : { variable, source, note };

function fitsUnit(term: Term, written: string, stated: string | undefined): boolean {
  const unit = unitOf(written);
  const agrees = !stated || unitOf(stated) === '' || unitOf(stated) === unit;
  return unit !== '' && unit !== '1' && agrees && conversion(term, unit) !== undefined;
}

function readPressures(term: Term, stated: Stated & { value: string }, conventions: Conventions): Entry[] | undefined {
  const [, systolic, diastolic, mean, unit] =
    /^([\d.,]{1,7}) ?\/ ?([\d.,]{1,7})(?: ?\(([\d.,]{1,7})\))? ?([a-z[\] ]{0,10})$/i.exec(stated.value) ?? [];
  if (systolic === undefined) return undefined;
  const wanted = Object.entries({ systolic_bp: systolic, diastolic_bp: diastolic, mean_bp: mean }).filter(
    ([variable, value]) => value && (term.variable === BLOOD_PRESSURE || term.variable === variable),
  );
  if (wanted.length === 0) return undefined;
  return wanted.flatMap(([variable, value]) =>
    measure({ ...term, variable }, { ...stated, value, unit: unit || stated.unit }, conventions),
  );
}

function convert(term: Term, parsed: ParsedNumber, stated: Stated, conventions: Conventions): Entry {
  const { variable, source } = term;
  const written = parsed.rest ?? (stated.unit && unitOf(stated.unit) ? stated.unit : term.unit) ?? '';
  const toCanonical = conversion(term, unitOf(written));
  if (!toCanonical)
    return leftOut(term, { kind: 'unit', subject: variable, example: written ? quote(written) : 'none' });

  const read = (number: number): Entry & { value: number } => {
    if (toCanonical !== 'canonical') return { variable, source, value: tidy(toCanonical(number)) };
    const correction = correctUnit(variable, number);
    if (!correction || !isPossible(variable, tidy(correction.value))) return { variable, source, value: number + 0 };
    const note: Note = { kind: 'corrected', subject: variable, example: correction.reason };
    return { variable, source, value: tidy(correction.value), note };
  };
  const fits = (number: number): boolean => isPossible(variable, read(number).value);
  const entry = read(settleSeparator(parsed, stated, conventions, fits));
  if (!Number.isFinite(entry.value)) return unreadable(stated.where, `the value of ${variable} is too large`);
  if (parsed.censored) entry.note = { kind: 'censored', subject: variable, example: clip(String(stated.value), 20) };
  return entry;
}

/** Drops the noise of binary arithmetic, so that 101.3 °F is 38.5 and not 38.49999999999999. */
function tidy(value: number): number {
  const size = Math.abs(value);
  if (size < 1e-6 || size >= 1e6) return value + 0;
  const scale = 10 ** (6 - Math.floor(Math.log10(size)));
  return Math.round(value * scale) / scale;
}

/** Decides whether `1,200` is a little over one or over a thousand: by what is possible, else by the file's mark. */
function settleSeparator(
  { value, grouped }: ParsedNumber,
  { value: text, where }: Stated,
  { decimal, doubtsPoint }: Conventions,
  fits: (value: number) => boolean,
): number {
  if (!grouped || grouped.separator === (decimal ?? (doubtsPoint ? undefined : 'point')) || !fits(grouped.value))
    return value;
  if (decimal !== undefined || !fits(value)) return grouped.value;
  throw new AmbiguityError(
    `${where}: ${quote(String(text))} may mean ${value} or ${grouped.value}. Pass --decimal comma or --decimal point`,
  );
}
