import { CARE_UNITS, type Profile } from '#ehr/pure';
import { compareText } from '#engine';
import type { BootstrapOptions } from './bootstrap';
import {
  atThreshold,
  pairedPerformance,
  performanceBy,
  performanceOf,
  type Group,
  type Performance,
  type ScoredRow,
  type Threshold,
} from './performance';
import { mean } from './samples';
import type { Scorecard } from './scorecard';

/** A stay's one result, and its outcome. */
export interface ScoredStay extends ScoredRow {
  readonly profile: Pick<Profile, 'age' | 'sex' | 'careUnit'>;
  readonly sofa?: { readonly total: number; readonly missing: readonly string[] };
}

/** SOFA is no probability, so only its ranking can be scored. */
type Ranked = Pick<Scorecard, 'auroc' | 'auprc'>;

export interface SofaComparison {
  readonly cases: number;
  /** How many of the six parts could not be scored, on average. They count 0. */
  readonly meanMissingParts: number;
  readonly sofa: Ranked;
  /** On the same cases. */
  readonly risk: Ranked;
  readonly difference: Ranked;
}

/** What a governance committee asks of a risk. */
export interface CommitteeReport {
  readonly overall: Performance;
  readonly thresholds: readonly Threshold[];
  readonly subgroups: readonly Group[];
  /** Absent where no result has a SOFA score. */
  readonly againstSofa?: SofaComparison;
}

const ROUND_THRESHOLDS = [0.05, 0.1, 0.2, 0.3, 0.5];
const AGE_GROUPS = [
  [0, 'under 45'],
  [45, '45-64'],
  [65, '65-79'],
  [80, '80 or over'],
] as const;
/** A site may name any number of units. The rest are shown together. */
const MOST_UNITS = 12;
const OTHER = 'other or unknown';

/** Where the bands begin, among some round risks. */
export function usualThresholds(bands: readonly { readonly from: number }[] = []): number[] {
  const edges = bands.map(({ from }) => from).filter((from) => from > 0);
  return [...new Set([...ROUND_THRESHOLDS, ...edges])].sort((a, b) => a - b);
}

/** One way of dividing the stays into subgroups. */
export interface Division {
  readonly title: string;
  readonly names: readonly string[];
  nameOf(stay: ScoredStay): string;
}

export function divisionsOf(stays: readonly ScoredStay[]): Division[] {
  const units = [...new Set(stays.flatMap(({ profile }) => profile.careUnit ?? []))].sort(compareText);
  const division = (title: string, names: readonly string[], find: (stay: ScoredStay) => unknown): Division => ({
    title,
    names: [...names, OTHER],
    nameOf: (stay) => names.find((name) => name === find(stay)) ?? OTHER,
  });
  return [
    division('sex', ['female', 'male'], ({ profile }) => profile.sex),
    division(
      'age',
      AGE_GROUPS.map(([, name]) => name),
      ({ profile }) => AGE_GROUPS.findLast(([from]) => (profile.age ?? -1) >= from)?.[1],
    ),
    division('unit', units.length > MOST_UNITS ? CARE_UNITS : units, ({ profile }) => profile.careUnit),
  ];
}

function subgroupsOf(stays: readonly ScoredStay[], options: BootstrapOptions): Group[] {
  return divisionsOf(stays).flatMap(({ title, names, nameOf }) =>
    performanceBy(stays, nameOf, options, (a, b) => names.indexOf(a) - names.indexOf(b)).map((group) => ({
      ...group,
      name: `${title}: ${group.name}`,
    })),
  );
}

function againstSofa(stays: readonly ScoredStay[], options: BootstrapOptions): SofaComparison | undefined {
  const rows = stays.flatMap(({ sofa, ...row }) => (sofa ? { ...row, baseline: sofa.total, sofa } : []));
  if (rows.length === 0) return undefined;
  const ranked = ({ auroc, auprc }: Scorecard): Ranked => ({ auroc, auprc });
  const bySofa = rows.map((row) => ({ ...row, risk: row.baseline }));
  return {
    cases: rows.length,
    meanMissingParts: mean(rows.map(({ sofa }) => sofa.missing.length)),
    sofa: ranked(performanceOf(bySofa, options).metrics),
    risk: ranked(performanceOf(rows, options).metrics),
    difference: ranked(pairedPerformance(rows, options)),
  };
}

export function committeeReport(
  stays: readonly ScoredStay[],
  thresholds: readonly number[],
  options: BootstrapOptions,
): CommitteeReport {
  return {
    overall: performanceOf(stays, options),
    thresholds: thresholds.map((threshold) => atThreshold(stays, threshold)),
    subgroups: subgroupsOf(stays, options),
    againstSofa: againstSofa(stays, options),
  };
}
