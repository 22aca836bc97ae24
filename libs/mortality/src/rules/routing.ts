import { compareText } from '#engine';
import { bandAt } from './bands';
import type { Department } from './definitions/departments';
import { SEVERE, type Assignment, type DepartmentScore, type Evidence, type Finding, type Seat } from './events';
import { rounded, sum } from './numbers';
import type { MortalityOptions } from './options';
import type { MortalityPins } from './pins';

type Pins = Pick<MortalityPins, 'settings' | 'bundle'>;

/** The department of a doctor who was given none. */
const GENERAL = 'general';

const asWords = (name: string): string => ` ${name.toLowerCase().replace(/[_-]/g, ' ')} `;

/** The paper's ρ. Keywords match as whole words, or `ph` would be found in any name with those letters. */
function relevance(department: Department, variable: string, all: readonly Department[]): number {
  if (all.some(({ owns }) => owns.includes(variable))) return Number(department.owns.includes(variable));
  const name = asWords(variable);
  const keywords = [...department.owns, ...department.keywords].map(asWords);
  return keywords.filter((keyword) => keyword.includes(name) || name.includes(keyword)).length;
}

const relevances = new WeakMap<readonly Department[], Map<string, readonly number[]>>();

/** For each department in turn. The catalogue bounds the variables, and so what is kept. */
function relevancesOf(variable: string, departments: readonly Department[]): readonly number[] {
  const known = relevances.get(departments) ?? new Map<string, readonly number[]>();
  if (!known.has(variable)) {
    known.set(
      variable,
      departments.map((department) => relevance(department, variable, departments)),
    );
    relevances.set(departments, known);
  }
  return known.get(variable)!;
}

function abnormalWeight(finding: Finding, { abnormal, routing }: MortalityOptions): number {
  if (abnormal === 'median') return Number(finding.deviates);
  return [finding.deviates ? routing.mild : 0, routing.mild, routing.marked, routing.severe][finding.severity]!;
}

function cueOf({ cues }: Department, evidence: Evidence, { settings, bundle }: Pins): number {
  const { name, risk } = evidence.experts[0]!;
  const { highRisk, middleRisk } = settings.routing;
  const topBandFrom = bundle.experts.find((expert) => expert.name === name)?.percentiles.p70 ?? Infinity;
  const byRisk = risk >= highRisk ? cues.highRisk : risk >= middleRisk ? cues.middleRisk : cues.lowRisk;
  return byRisk + (risk >= topBandFrom ? cues.topBand : 0) + cues.inIcu;
}

function scoreDepartments(evidence: Evidence, pins: Pins): DepartmentScore[] {
  const { settings } = pins;
  const { departments, routing } = settings;
  const onCards = [...new Set(evidence.experts.flatMap(({ card }) => card.map(({ variable }) => variable)))];
  return departments
    .map((department, index) => {
      const rho = (variable: string): number => relevancesOf(variable, departments)[index]!;
      const weights = evidence.findings.map((finding) => abnormalWeight(finding, settings) * rho(finding.variable));
      const abnormal = rounded(routing.abnormal * sum(weights));
      const important = rounded(routing.important * sum(onCards.map(rho)));
      const cue = rounded(routing.cue * cueOf(department, evidence, pins));
      return { department: department.name, score: rounded(abnormal + important + cue), abnormal, important, cue };
    })
    .sort((a, b) => b.score - a.score || compareText(a.department, b.department));
}

function convenes(evidence: Evidence, { settings, bundle }: Pins): boolean {
  if (settings.method !== 'panel') return false;
  if (settings.convene !== 'uncertain') return settings.convene === 'always';
  const bands = new Set(evidence.experts.map(({ risk }) => bandAt(bundle.bands, risk).name));
  return bands.size > 1 || evidence.expertsRisk >= settings.clearlyLow;
}

export function departmentOf(seat: Pick<Seat, 'department'>, settings: MortalityOptions): Department | undefined {
  return settings.assignDepartments ? settings.departments.find(({ name }) => name === seat.department) : undefined;
}

/** A doctor without a department answers for everything. */
export function owns(seat: Seat, variable: string, settings: MortalityOptions): boolean {
  return departmentOf(seat, settings)?.owns.includes(variable) ?? true;
}

/** The seat's abnormal findings, the most severe first. */
export function findingsOf(seat: Seat, evidence: Evidence, settings: MortalityOptions): Finding[] {
  return evidence.findings.filter(({ variable, severity }) => severity > 0 && owns(seat, variable, settings));
}

export function assignSeats(evidence: Evidence, pins: Pins): Assignment {
  const { settings } = pins;
  const scores = settings.assignDepartments ? scoreDepartments(evidence, pins) : [];
  const names = scores.map(({ department }) => department);
  const order = [
    ...names.filter((name) => name === settings.anchor),
    ...names.filter((name) => name !== settings.anchor),
  ];

  const seats = Array.from({ length: convenes(evidence, pins) ? settings.seats : 0 }, (_, index): Seat => {
    const department = settings.departments.find(({ name }) => name === order[index]);
    return {
      seat: index + 1,
      department: department?.name ?? GENERAL,
      title: department?.title ?? `Doctor ${index + 1}`,
      expert: evidence.experts[index % evidence.experts.length]!.name,
      anchor: department?.name === settings.anchor,
    };
  });
  const unowned = evidence.findings.filter(
    ({ variable, severity }) => severity === SEVERE && !seats.some((seat) => owns(seat, variable, settings)),
  );
  return { seats, scores, unowned: unowned.map(({ id }) => id) };
}
