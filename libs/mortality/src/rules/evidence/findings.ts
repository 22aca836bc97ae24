import { referenceRange, runningFlagOf } from '#ehr/pure';
import { asShown, recentOf, type Reading } from '../bedside/readings';
import { drugPoints, gasStands } from '../bedside/sofa';
import { drugsAt, isOn, isVentilated, VENTILATION } from '../bedside/support';
import { quantityText } from '../wording';
import { isVerbalUntestable } from './chart';
import { criterionMet, worstOf, type Window } from './course';
import { deviatesFromOwnMedian } from './deviation';
import { judged, mostSevereFirst, type Met, type Unnumbered } from './grading';
import { kidneyStage } from './kidney';
import { findMeasure, isContinuous, isMonitored, isSupport, type Measure } from './measures';
import { trendOf } from './trend';

/** A severe spell that ended this lately is still the patient's state. Model-chosen and unreviewed. */
const JUST_ENDED_HOURS = 6;
const SEVERE_GRADE = 3;

const KIDNEY_TESTS = ['creatinine', 'bun', 'urine_output'];

/** The reading that speaks for the present. A monitor's has the middle grade of its last three. */
function standingOf(window: Window, measure: Measure, series: readonly Reading[]): Reading {
  if (!isMonitored(measure)) return series.at(-1)!;
  const gradeOf = (reading: Reading): number => criterionMet(window, measure, reading)?.grade ?? 0;
  const recent = recentOf(series);
  const middle = recent.map(gradeOf).sort()[(recent.length - 1) >> 1]!;
  const lately = worstOf(
    window,
    measure,
    series.filter(({ hour }) => window.hour - hour <= JUST_ENDED_HOURS),
  );
  if (lately && lately.grade >= SEVERE_GRADE && lately.grade > middle) {
    return series.findLast(({ value }) => value === lately.value)!;
  }
  return recent.findLast((reading) => gradeOf(reading) === middle)!;
}

function noteOn({ readings, profile }: Window, name: string, reading: Reading, last: Reading): string | undefined {
  if (reading !== last) return `last read as ${quantityText(last.value, '')}`;
  if (KIDNEY_TESTS.includes(name) && profile.chronicDialysis) return 'on chronic dialysis';
  if (name !== 'gcs_total' || reading.value === 15) return undefined;
  const sedation = isOn(readings, 'sedation', reading.hour) && 'sedated';
  const guess = !readings.has('sedation') && isVentilated(readings, reading.hour) && 'ventilated, perhaps sedated';
  const notes = [isVerbalUntestable(readings) && 'verbal untestable', sedation || guess];
  return notes.filter(Boolean).join(', ') || undefined;
}

function findingOf(
  measure: Measure,
  reading: Reading,
  judgement: ReturnType<typeof judged>,
  note?: string,
): Unnumbered {
  const { name: variable, label, displayUnit: unit } = measure;
  return {
    variable,
    label,
    unit,
    ...reading,
    ...judgement,
    deviates: false,
    trend: 'too few measurements',
    ...(note && { note }),
  };
}

function measuredFinding(window: Window, measure: Measure, series: readonly Reading[]): Unnumbered {
  const { name, kind } = measure;
  const last = series.at(-1)!;
  const reading = standingOf(window, measure, series);
  // A test stands until the next. A ventilator setting from yesterday says nothing of today.
  const lasts =
    kind === 'lab' ||
    kind === 'body' ||
    (name === 'pf_ratio' && gasStands(window.readings, last.hour, window.hour - window.settings.staleHours));
  const stale = !lasts && window.hour - last.hour > window.settings.staleHours;
  const met = stale ? undefined : criterionMet(window, measure, reading);
  const judgement = judged(reading.value, referenceRange(measure, window.profile.sex), met, stale);
  return {
    ...findingOf(measure, reading, judgement, stale ? 'no longer charted' : noteOn(window, name, reading, last)),
    deviates: isContinuous(window.catalogue, name) && deviatesFromOwnMedian(series.map(({ value }) => value)),
    trend: trendOf(measure, series),
  };
}

function supportFindings(window: Window): Unnumbered[] {
  const { readings, catalogue, hour } = window;
  const drugs = drugsAt(readings, hour);
  const met: Met = { of: { name: 'vasoactive support', scale: 'SOFA', test: '>' }, grade: drugPoints(drugs) };
  const inForce = (name: string, by?: Met): Unnumbered => {
    const [measure, series] = [findMeasure(catalogue, name)!, readings.get(name)!];
    const reading = asShown(series.at(-1)!);
    const finding = findingOf(measure, reading, judged(reading.value, { high: 0 }, by, false));
    return measure.kind === 'flag' ? finding : { ...finding, trend: trendOf(measure, series) };
  };
  return [
    ...drugs.map(({ variable, rate }) => inForce(rate === undefined ? runningFlagOf(variable) : variable, met)),
    ...(readings.get(VENTILATION)?.at(-1)?.value && isVentilated(readings, hour) ? [inForce(VENTILATION)] : []),
  ];
}

function kidneyFindings(window: Window): Unnumbered[] {
  const stage = kidneyStage(window.readings, window.profile, window.hour, window.settings.staleHours);
  if (!stage) return [];
  const measure = findMeasure(window.catalogue, 'kdigo_stage')!;
  const reading = asShown({ hour: stage.hour, value: stage.value });
  const judgement = judged(reading.value, measure.reference, criterionMet(window, measure, reading), false);
  const note = [`by ${stage.basis}`, stage.caveat].filter(Boolean).join('; ');
  return [{ ...findingOf(measure, reading, judgement, note), basis: stage.basis }];
}

/** How every measure stands now, the most severe first. */
export function findingsIn(window: Window): Unnumbered[] {
  const measured = window.measures.flatMap(([measure, series]) =>
    isSupport(window.catalogue, measure.name) ? [] : measuredFinding(window, measure, series),
  );
  return [...measured, ...supportFindings(window), ...kidneyFindings(window)].sort(mostSevereFirst);
}
