import { indexBy, type ReferenceRange } from '#ehr/pure';
import { compareText } from '#engine';
import type { Criterion } from '../definitions/criteria';
import { MARKED, MILD, SEVERE, type Finding } from '../events';

/** A finding before it has its id. */
export type Unnumbered = Omit<Finding, 'id'>;

export interface Met {
  readonly of: Pick<Criterion, 'name' | 'scale' | 'test'>;
  readonly grade: number;
}

const TESTS: Readonly<Record<Criterion['test'], (value: number, threshold: number) => boolean>> = {
  '<': (value, threshold) => value < threshold,
  '<=': (value, threshold) => value <= threshold,
  '>': (value, threshold) => value > threshold,
  '>=': (value, threshold) => value >= threshold,
};

const byMeasure = new WeakMap<readonly Criterion[], ReadonlyMap<string, readonly Criterion[]>>();

function criteriaOf(criteria: readonly Criterion[], name: string): readonly Criterion[] {
  let index = byMeasure.get(criteria);
  if (!index) byMeasure.set(criteria, (index = indexBy(criteria, ({ measure }) => measure)));
  return index.get(name) ?? [];
}

export function worstCriterion(
  criteria: readonly Criterion[],
  name: string,
  value: number,
  isVentilated: () => boolean,
): Met | undefined {
  let worst: Met | undefined;
  for (const criterion of criteriaOf(criteria, name)) {
    const { grades, test, unventilatedGrade = Infinity } = criterion;
    let grade = 0;
    for (const step of grades) if (TESTS[test](value, step[0])) grade = Math.max(grade, step[1]);
    if (grade > unventilatedGrade && !isVentilated()) grade = unventilatedGrade;
    if (grade > (worst?.grade ?? 0)) worst = { of: criterion, grade };
  }
  return worst;
}

/** A value that is `stale` has no severity, since it says nothing of the present. */
export function judged(
  value: number,
  range: ReferenceRange | undefined,
  met: Met | undefined,
  stale: boolean,
): Pick<Finding, 'direction' | 'severity' | 'criterion'> {
  const low = value < (range?.low ?? -Infinity) || met?.of.test.startsWith('<');
  const high = value > (range?.high ?? Infinity) || met?.of.test.startsWith('>');
  const grade = met?.grade ?? 0;
  return {
    direction: low ? 'low' : high ? 'high' : 'normal',
    severity: grade >= 3 ? SEVERE : grade === 2 ? MARKED : (low || high) && !stale ? MILD : 0,
    ...(met && { criterion: { name: met.of.name, scale: met.of.scale, grade } }),
  };
}

export function mostSevereFirst(a: Unnumbered, b: Unnumbered): number {
  const gradeOf = ({ criterion }: Unnumbered): number => criterion?.grade ?? 0;
  return b.severity - a.severity || gradeOf(b) - gradeOf(a) || compareText(a.variable, b.variable);
}
