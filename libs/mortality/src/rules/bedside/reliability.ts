import { z } from 'zod';
import { FIRST_CHECKED_HOUR, plural, variableIn, type Catalogue } from '#ehr/pure';
import type { BundleSummary } from '#experts/pure';
import { rounded, sum } from '../numbers';
import {
  asShown,
  extremeOf,
  isFurther,
  presentHour,
  SIDES,
  sustainedExtremeOf,
  type Reading,
  type Readings,
  type WindowedCase,
} from './readings';
import { DIALYSIS, VASOACTIVES, type Support } from './support';

// The models were fitted on the first two days of adults' routine charting. These bounds are model-chosen.
const FEWEST_VARIABLES = 5;
const FEWEST_VALUES = 10;
const ADULT_AGE = 18;
const SILENT_HOURS = 12;
/** The shipped bundle's trailing windows were scored on the eICU demo, each day up to this hour. */
const LAST_CHECKED_HOUR = 144;
/** Most training stays lack a troponin, so a case that does is ordinary. Only the usual variables count. */
const USUAL_SHARE = 0.5;
const MUCH_MISSING = 1 / 3;
/** Training scores every bundle on the 17 benchmark variables too, which lack about this share of the usual ones. */
const CHECKED_MISSING = 1 / 2;

export const reliabilitySchema = z.enum(['ok', 'limited', 'insufficient']);
export type Reliability = z.infer<typeof reliabilitySchema>;

/** A reason why the risk may be wrong. Each makes it `limited`, and `few data` makes it `insufficient`. */
export const doubtSchema = z.object({
  kind: z.enum(['few data', 'unread', 'support', 'child', 'extreme', 'late', 'short', 'silent', 'missing']),
  text: z.string(),
});
export type Doubt = z.infer<typeof doubtSchema>;

interface Context {
  readonly stay: WindowedCase;
  readonly readings: Readings;
  readonly supports: readonly Support[];
  readonly catalogue: Catalogue;
  readonly bundle: BundleSummary;
  /** What the experts may read. Empty means all. */
  readonly variables: readonly string[];
}

const isWanted = ({ variables }: Pick<Context, 'variables'>, name: string): boolean =>
  variables.length === 0 || variables.includes(name);

/** The variables that most of a bundle's training stays had. */
export function usualVariables(context: Pick<Context, 'bundle' | 'variables'>): string[] {
  const { variables, measuredShare } = context.bundle;
  return variables.filter((name) => isWanted(context, name) && (measuredShare?.[name] ?? 1) >= USUAL_SHARE);
}

export const isMuchMissing = (lacking: readonly string[], usual: readonly string[]): boolean =>
  lacking.length > usual.length * MUCH_MISSING;

/** A weight or a treatment tells nothing of how the patient is. */
function measuredSeries(context: Context): (readonly Reading[])[] {
  return [...context.readings].flatMap(([name, series]) => {
    const { kind } = variableIn(context.catalogue, name)!;
    return isWanted(context, name) && kind !== 'body' && kind !== 'flag' && kind !== 'infusion' ? [series] : [];
  });
}

function fewData(context: Context): string | undefined {
  const measured = measuredSeries(context);
  const values = sum(measured.map((series) => series.length));
  if (measured.length >= FEWEST_VARIABLES && values >= FEWEST_VALUES) return undefined;
  const held =
    values === 0 ? 'no measurement' : `only ${plural(values, 'value')} of ${plural(measured.length, 'variable')}`;
  return `The record holds ${held}. A risk needs at least ${FEWEST_VALUES} values of ${FEWEST_VARIABLES} variables.`;
}

function unseenSupport({ supports, catalogue }: Context): string | undefined {
  const unseen = supports.filter(({ variable }) => variable === DIALYSIS || VASOACTIVES.includes(variable));
  if (unseen.length === 0) return undefined;
  const names = unseen.map(({ variable }) => variableIn(catalogue, variable)!.label.toLowerCase()).join(', ');
  return `The risk is probably too low. The models never saw ${names}, and take the values that this support holds up for the patient's own.`;
}

/** A bundle of format 1 does not say what it saw, so the catalogue's plausible ranges stand in. */
function extremeValues({ readings, catalogue, bundle }: Context): string | undefined {
  const outside = bundle.variables.flatMap((name) => {
    const [variable, series] = [variableIn(catalogue, name), readings.get(name)];
    if (!series || (variable?.kind !== 'vital' && variable?.kind !== 'lab')) return [];
    const range = bundle.ranges?.[name] ?? { low: variable.plausible[0], high: variable.plausible[1] };
    return SIDES.flatMap((side) => {
      const worst = (variable.kind === 'vital' ? sustainedExtremeOf : extremeOf)(series, side);
      const isAbnormal = worst && isFurther(side, worst.value, variable.reference?.[side] ?? worst.value);
      return isAbnormal && isFurther(side, worst.value, range[side]) ? `${variable.label} ${asShown(worst).value}` : [];
    });
  });
  return outside.length > 0 ? `Hardly any training stay had such a value: ${outside.join(', ')}.` : undefined;
}

function missingVariables(context: Context): string | undefined {
  const usual = usualVariables(context);
  const lacking = usual.filter((name) => !context.readings.has(name));
  if (lacking.length === 0 || lacking.length < usual.length * CHECKED_MISSING) return undefined;
  return `${lacking.length} of the ${usual.length} variables that most training stays had were not measured.`;
}

/** How far the window that ends at this hour of the stay was validated. */
export function validationAt(hour: number, { windowHours }: Catalogue): string {
  if (hour <= windowHours)
    return `The models were validated from hour ${FIRST_CHECKED_HOUR} to hour ${windowHours} of a stay.`;
  const checked = hour <= LAST_CHECKED_HOUR ? 'Later windows, such as this one,' : 'Later windows';
  const beyond = hour <= LAST_CHECKED_HOUR ? '' : ' This one lies beyond that.';
  return `The models learnt from the first ${windowHours} hours of stays. ${checked} were checked up to hour ${LAST_CHECKED_HOUR}, with the shipped bundle and on small samples.${beyond}`;
}

/** The gravest first. */
export function doubtsOf(context: Context): Doubt[] {
  const { stay, catalogue } = context;
  const { profile, fromHour = 0, unreadHours = 0 } = stay;
  const measured = measuredSeries(context);
  const first = Math.min(...measured.map((series) => series[0]!.hour));
  const last = Math.max(...measured.map((series) => series.at(-1)!.hour));
  const now = presentHour(stay);
  const silence = now - last;
  const few = fewData(context);
  const texts: Record<Doubt['kind'], string | false | undefined> = {
    'few data': few,
    unread:
      unreadHours > 0 &&
      `The record goes on for ${rounded(unreadHours, 1)} later hours, which were not read, so this is not the patient's present state.`,
    support: unseenSupport(context),
    child:
      (profile.age ?? ADULT_AGE) < ADULT_AGE &&
      'The patient is a child. The models and the critical limits are for adults.',
    extreme: extremeValues(context),
    late: now > LAST_CHECKED_HOUR && validationAt(now, catalogue),
    short:
      !few &&
      last - first < Math.max(FIRST_CHECKED_HOUR, last - fromHour - SILENT_HOURS) &&
      `The record covers only ${rounded(last - first, 1)} of the ${catalogue.windowHours} hours that the models expect.`,
    silent: !few && silence > SILENT_HOURS && `Nothing was charted in the window's last ${rounded(silence, 0)} hours.`,
    missing: !few && missingVariables(context),
  };
  return doubtSchema.shape.kind.options.flatMap((kind) => (texts[kind] ? [{ kind, text: texts[kind] }] : []));
}

export function reliabilityOf(doubts: readonly Doubt[]): Reliability {
  return doubts.some(({ kind }) => kind === 'few data') ? 'insufficient' : doubts.length > 0 ? 'limited' : 'ok';
}
