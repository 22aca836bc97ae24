import { CATALOGUE, type Catalogue, variableIn } from './case-rules';
import type { Note, Tally } from './notes';
import type { Placed } from './supersede';
import type { Range } from './variable';

export function isPossible(name: string, value: number, catalogue: Catalogue = CATALOGUE): boolean {
  const variable = variableIn(catalogue, name);
  if (!variable) return value >= 0;
  const whole = variable.kind === 'score' || variable.kind === 'flag';
  return isWithin(value, variable.possible) && (!whole || Number.isInteger(value));
}

export const isWithin = (value: number, [low, high]: Range): boolean => value >= low && value <= high;

/** Another unit that a number may be in, where it came with none. */
interface Doubt {
  readonly unit: string;
  /** What patients have in the other unit, and hardly ever in ours. */
  readonly telling: Range;
  /** All that patients have in the other unit. */
  readonly reach: Range;
  /** A lone value must lie in here, since it may be a real emergency. */
  readonly alone?: Range;
  /** One telling value is enough, since none can be real. */
  readonly isCertain?: true;
}

/** The ranges are model-chosen and unreviewed. No stay of PhysioNet 2012's sets A and B meets one. */
const DOUBTS: ReadonlyMap<string, Doubt> = new Map<string, Doubt>([
  ['creatinine', { unit: 'µmol/L', telling: [35, 3000], reach: [20, 3000], isCertain: true }],
  ['albumin', { unit: 'g/L', telling: [10.1, 70], reach: [7, 70], isCertain: true }],
  ['hemoglobin', { unit: 'g/L', telling: [30.1, 260], reach: [26, 260], isCertain: true }],
  ['platelets', { unit: '/µL', telling: [6001, 3e6], reach: [3000, 3e6] }],
  ['wbc', { unit: '/µL', telling: [1501, 1e6], reach: [100, 1e6] }],
  ['glucose', { unit: 'mmol/L', telling: [1, 15], reach: [1, 40], alone: [1, 10] }],
  ['cholesterol', { unit: 'mmol/L', telling: [1, 15], reach: [1, 20] }],
  ['pao2', { unit: 'kPa', telling: [3, 22], reach: [3, 80], alone: [3, 16] }],
  ['paco2', { unit: 'kPa', telling: [1.5, 11], reach: [1.5, 20], alone: [1.5, 9] }],
  ['norepinephrine', { unit: 'µg/min', telling: [3.1, 500], reach: [0.5, 500] }],
  ['epinephrine', { unit: 'µg/min', telling: [3.1, 500], reach: [0.5, 500] }],
  ['phenylephrine', { unit: 'µg/min', telling: [10, 1000], reach: [5, 1000] }],
  ['vasopressin', { unit: 'U/h', telling: [0.5, 10], reach: [0.3, 10] }],
]);

/** The unit that a variable's values were set aside for. */
export const doubtedUnitOf = (variable: string): string | undefined => DOUBTS.get(variable)?.unit;

const ON_OR_OFF: Note = { kind: 'rate', example: 'no unit is stated, and 1 and 0 are taken for on and off' };

const isInfusion = (name: string, catalogue: Catalogue): boolean => variableIn(catalogue, name)?.kind === 'infusion';

/** A drug that is only ever 0 or a bare 1 is charted as on or off. A lone 1 may be a real rate. */
function isOnOrOff(variable: string, placed: readonly Placed[], catalogue: Catalogue): boolean {
  if (!isInfusion(variable, catalogue)) return false;
  const course = placed.filter((it) => it.variable === variable && it.value !== undefined);
  return course.length > 1 && course.every(({ value, unitless }) => value === 0 || (value === 1 && unitless));
}

/** Whether it matters that a value states no unit. */
export function mayBeInOtherUnit(variable: string, value: number): boolean {
  if (value === 1 && isInfusion(variable, CATALOGUE)) return true;
  const doubt = DOUBTS.get(variable);
  return doubt !== undefined && isWithin(value, doubt.reach);
}

/**
 * The values with no unit that, by their variable's whole course, are in another one than the canonical. They are not
 * converted, since that would be a guess too.
 */
export function inOtherUnit(placed: readonly Placed[], tally: Tally): ReadonlySet<Placed> {
  const doubted = new Set<Placed>();
  for (const variable of new Set(placed.filter((it) => it.unitless).map((it) => it.variable))) {
    const course = placed.filter((it) => it.variable === variable && it.value);
    const note = isOnOrOff(variable, placed, tally.rules.catalogue)
      ? { ...ON_OR_OFF, subject: variable }
      : doubtOf(variable, course);
    if (!note) continue;
    for (const entry of course.filter((it) => it.unitless)) {
      doubted.add(entry);
      tally.add(note);
    }
  }
  return doubted;
}

function doubtOf(variable: string, course: readonly Placed[]): Note | undefined {
  const doubt = DOUBTS.get(variable);
  if (!doubt) return undefined;
  const range = (course.length === 1 && doubt.alone) || doubt.telling;
  const telling = course.filter(({ value = NaN, unitless }) => unitless && isWithin(value, range));
  if (telling.length <= (doubt.isCertain ? 0 : course.length / 2)) return undefined;
  return { kind: 'suspect', subject: variable, example: `no unit is stated, and the numbers fit ${doubt.unit}` };
}
