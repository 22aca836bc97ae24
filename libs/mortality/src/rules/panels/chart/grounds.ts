import { WINDOW_HOURS } from '#ehr/pure';
import { isFurther, type Reading } from '../../bedside/readings';
import { findMeasure } from '../../evidence/measures';
import { isInsufficient, type Assessed } from '../../state';
import { claimsIn, type Claim } from './claims';
import { AGE, SOFA } from './names';
import { thresholdsOf } from './thresholds';

/** What one call showed the model. */
export interface Shown {
  /** All of the prompt but its instructions. */
  readonly text: string;
  /** The passages and the colleagues' words in it. */
  readonly prose: string;
}

/** As in "GCS 7 of 15". */
const FULL_SCORES: Readonly<Record<string, number>> = { gcs_total: 15, [SOFA]: 24 };
/** An FiO2 of 0.6 is also 60%, and platelets of 45 are also 45,000. */
const ALSO_TIMES: Readonly<Record<string, number>> = { fio2: 100, platelets: 1000, wbc: 1000 };
/** The chart gives whole hours. */
const HOUR_ROUNDING = 0.5;
/** In hours: the day of a daily rate, and the window. */
const SPANS = [24, WINDOW_HOURS];
const TIMES: readonly Claim['kind'][] = ['hour', 'duration', 'interval'];

const isNear = ({ value, rounding }: Claim, truth: number, within = rounding): boolean =>
  Math.abs(value - truth) <= within + 1e-9;

function readingsOf({ evidence, case: { previous } }: Assessed, subject: string): Reading[] {
  const { courses, findings, bedside } = evidence;
  const own = <Item extends { variable: string }>(list: readonly Item[]): Item[] =>
    list.filter(({ variable }) => variable === subject);
  return [
    ...own(courses).flatMap(({ first, worst, last }) => [first, last, ...(worst ? [worst] : [])]),
    ...own(findings),
    ...own([...bedside.critical, ...bedside.unconfirmed]).flatMap((breach) => [
      breach,
      { ...breach, hour: breach.since },
      ...(breach.latest ? [breach.latest] : []),
    ]),
    ...own(bedside.supports).flatMap(({ rate, since }) => (rate === undefined ? [] : [{ value: rate, hour: since }])),
    ...own(previous?.critical ?? []).map(({ value }) => ({ value, hour: previous!.hour })),
  ];
}

function valuesOf(state: Assessed, subject: string): number[] {
  const { age, baselineCreatinine } = state.case.profile;
  const { bedside, findings } = state.evidence;
  const staging = findings.find(({ basis }) => basis)?.note ?? '';
  const staged = claimsIn(staging, state.pinned.catalogue).flatMap(({ kind, value }) =>
    kind === 'value' ? value : [],
  );
  const stated: Readonly<Record<string, readonly (number | undefined)[]>> = {
    [AGE]: [age && Math.min(Math.floor(age), 90)],
    [SOFA]: [bedside.sofa.total],
    creatinine: [baselineCreatinine, ...staged],
    urine_output: staged,
  };
  const measured = readingsOf(state, subject).flatMap(({ value, cuff }) => [value, cuff]);
  return [...measured, ...(stated[subject] ?? [])]
    .filter((value) => value !== undefined)
    .flatMap((value) => [value, value * (ALSO_TIMES[subject] ?? 1)]);
}

function risksOf(state: Assessed): number[] {
  if (isInsufficient(state)) return [];
  const { evidence, bands, case: stay } = state;
  const risks = [evidence.expertsRisk, stay.previous?.risk, ...evidence.experts.map(({ risk }) => risk)];
  return [...risks, ...bands.slice(1).map(({ from }) => from)].flatMap((risk) =>
    risk === undefined ? [] : 100 * risk,
  );
}

/**
 * Tells whether a number in a model's text rests on what it was shown. A chart holds over a hundred numbers, so being
 * among them is not enough: a number that is said of a measure must be that measure's, and a risk must be a risk.
 */
export function groundsIn(state: Assessed, shown: Shown): (claim: Claim) => boolean {
  const { catalogue } = state.pinned;
  const inPercent = (subject: string): boolean =>
    subject === 'fio2' || findMeasure(catalogue, subject)?.displayUnit === '%';
  const states = (text: string, isWanted: (value: number) => boolean, kinds?: readonly Claim['kind'][]): boolean =>
    claimsIn(text, catalogue, isWanted).some(({ kind }) => kinds?.includes(kind) ?? true);
  const repeats = (claim: Claim, text: string, kinds?: readonly Claim['kind'][]): boolean =>
    states(text, (value) => value === claim.value, kinds);

  const isValueOf = (claim: Claim, subject: string): boolean => {
    const { value, beyond, isTarget, isOutOf } = claim;
    const scale = ALSO_TIMES[subject] ?? 1;
    return (
      valuesOf(state, subject).some((measured) => isNear(claim, measured)) ||
      (isOutOf && FULL_SCORES[subject] === value) ||
      ((beyond !== undefined || isTarget) && repeats(claim, shown.prose)) ||
      // A known threshold may be aimed at. To say that the patient has passed it, a reading must have.
      ((isTarget ||
        (beyond !== undefined && readingsOf(state, subject).some((it) => isFurther(beyond, it.value, value)))) &&
        thresholdsOf(state, subject).some((threshold) => value === threshold || value === threshold * scale))
    );
  };

  const isRisk = (claim: Claim): boolean =>
    risksOf(state).some((risk) => isNear(claim, risk)) ||
    // Such as the `>99%` of a risk of 99.6%, or a passage's death rate.
    repeats(claim, shown.text, ['risk']);

  const isTime = (claim: Claim): boolean => {
    const hours = claim.subjects.flatMap((subject) => readingsOf(state, subject)).map(({ hour }) => hour);
    if (claim.kind !== 'hour') {
      const spans = hours.flatMap((from) => hours.map((to) => to - from));
      return (
        spans.some((span) => isNear(claim, span, 2 * HOUR_ROUNDING)) ||
        SPANS.includes(claim.value) ||
        repeats(claim, shown.text, TIMES)
      );
    }
    const isThen = (hour: number): boolean => isNear(claim, hour, HOUR_ROUNDING);
    return hours.length > 0 ? hours.some(isThen) : states(shown.text, isThen, TIMES);
  };

  return (claim) => {
    const { kind, subjects } = claim;
    if (kind === 'risk') return isRisk(claim);
    if (kind === 'percent') {
      const named = subjects.filter(inPercent);
      if (named.length > 0) return named.some((subject) => isValueOf(claim, subject));
      const shares = state.evidence.courses.map(({ variable }) => variable).filter(inPercent);
      const isShare = subjects.length === 0 && shares.some((subject) => isValueOf(claim, subject));
      return isShare || isRisk(claim) || repeats(claim, shown.prose, [kind]);
    }
    if (kind !== 'value') return isTime(claim);
    return subjects.length > 0 ? subjects.some((subject) => isValueOf(claim, subject)) : repeats(claim, shown.text);
  };
}
