import { referenceRange, type ReferenceRange } from '#ehr/pure';
import { TESTING, type Counted, type ExpertsResult } from '#experts/pure';
import { asShown, extremeOf, isFurther, recentOf, SIDES, type Reading } from '../bedside/readings';
import { courseText, readingText } from '../course-wording';
import { MARKED, type Course } from '../events';
import { median } from '../numbers';
import { quantityText } from '../wording';
import { furthestOf, type Window } from './course';
import { isMonitored, type Measure } from './measures';

const EXTREMES = { low: 'lowest', high: 'highest' };

interface Attributed {
  readonly measure: Measure;
  readonly series: readonly Reading[];
  readonly course: Course;
  readonly counted: Counted;
  /** Undefined where the measure has no reference range. */
  readonly range?: ReferenceRange;
  /** As charted, with a monitor's lone readings. */
  readonly charted: readonly Reading[];
}

function raisedBy({ measure, series, charted, range, counted: { side, summary } }: Attributed): string {
  const { displayUnit: unit } = measure;
  const isNormal = ({ value }: Reading): boolean => !isFurther(side, value, range?.[side] ?? value);
  const [first, last] = [series[0]!, series.at(-1)!];
  const furthest = furthestOf(measure, series, side) ?? last;
  const usual = { hour: last.hour, value: median(series.map(({ value }) => value)) };
  if (summary === 'first' && !isNormal(first)) return `${side} at first, ${readingText(first, unit)}`;
  if (summary === 'latest' && !isNormal(last)) return `${side} lately, ${readingText(last, unit)}`;
  if (summary === 'sustained' && series.length > 2 && !isNormal(usual)) {
    return `${side} for much of the time, around ${quantityText(usual.value, unit)}`;
  }
  if (summary === 'worsening' && isFurther(side, last.value, first.value)) {
    return `its ${side === 'low' ? 'fall' : 'rise'} from ${readingText(first, unit)} to ${readingText(last)}`;
  }
  const lone = isNormal(furthest) && isMonitored(measure) && extremeOf(charted, side);
  if (lone && !isNormal(lone)) return `a lone ${side} reading, ${readingText(asShown(lone), unit)}`;
  const level = isNormal(furthest) ? `${range ? 'normal, but ' : ''}towards the ${side} side` : side;
  return `${level}, at its ${EXTREMES[side]} ${readingText(furthest, unit)}`;
}

/** A value that was abnormal, on either side, must not read as good news. */
function loweredBy({ measure, series, course, range, counted: { side, summary } }: Attributed): string {
  const { first, worst, last, unit } = course;
  if (!worst) {
    const [low, high] = SIDES.map((end) => (furthestOf(measure, series, end) ?? last).value);
    const span = quantityText(low!, '') === quantityText(high!, '') ? '' : `${quantityText(low!, '')} to `;
    // Ten litres of urine a day pass a range that has no upper end.
    const standing = range?.high === undefined ? 'never low, ' : series.length > 1 ? 'normal throughout, ' : 'normal, ';
    return `${range ? standing : ''}${span}${quantityText(high!, unit)}`;
  }
  if (summary === 'worsening' && isFurther(side, first.value, last.value) && isFurther(side, worst.value, last.value)) {
    return `its ${side === 'low' ? 'rise' : 'fall'} from ${readingText(first, unit)} to ${readingText(last)}`;
  }
  const abnormal = `abnormal (${readingText(worst, unit)}), but the models make little of it`;
  return worst.grade >= MARKED ? `${abnormal}; take no comfort from that` : abnormal;
}

/**
 * Says what in a variable's course an attribution stands for. Experts that do not tell have weighed all of it, and
 * with it how often it was measured.
 */
export function countedTexts(
  window: Window,
  courses: readonly Course[],
  result: ExpertsResult,
): (variable: string, contribution: number) => string | undefined {
  return (variable, contribution) => {
    if (variable === TESTING) return 'this follows how worried the staff were, and not what the tests found';
    const course = courses.find((each) => each.variable === variable);
    if (!course)
      return variable === 'urine_output' && window.readings.has(variable)
        ? 'what was charted, which is too little for a course'
        : undefined;
    const [measure, series] = window.measures.find(([{ name }]) => name === variable)!;
    const counted = result.counted?.[variable];
    if (!counted) {
      const testing =
        !result.counted && measure.kind === 'lab'
          ? `, and being tested ${['once', 'twice'][course.readings - 1] ?? `${course.readings} times`}`
          : '';
      return `${course.readings > 1 ? `its whole course (${courseText(course)})` : courseText(course)}${testing}`;
    }
    const danger = result.danger?.find((each) => each.variable === variable);
    if (danger && contribution > 0) {
      const lately = furthestOf(measure, isMonitored(measure) ? recentOf(series) : [course.last], danger.side);
      return `dangerously ${danger.side}, ${readingText(lately ?? course.last, course.unit)}`;
    }
    const [range, charted] = [referenceRange(measure, window.profile.sex), window.readings.get(variable) ?? series];
    return (contribution > 0 ? raisedBy : loweredBy)({ measure, series, course, counted, range, charted });
  };
}
