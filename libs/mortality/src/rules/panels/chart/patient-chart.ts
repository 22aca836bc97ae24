import { bandAt } from '../../bands';
import type { Reading } from '../../bedside/readings';
import type { Doubt } from '../../bedside/reliability';
import { breachText, inSentence, supportText } from '../../course-wording';
import { MILD, SEVERE, type Course, type Finding } from '../../events';
import { findMeasure, labelOf } from '../../evidence/measures';
import { notMeasured } from '../../handover/unknowns';
import { rounded } from '../../numbers';
import { isInsufficient, type Assessed } from '../../state';
import { percent, quantityText } from '../../wording';
import { patientText } from '../briefing';
import { shortName } from './names';

/** The others show in the chart itself. */
const DOUBTS: Readonly<Partial<Record<Doubt['kind'], string>>> = {
  support: 'It does not know of drugs or dialysis.',
  child: 'It was made for adults.',
  extreme: 'It has hardly seen such extreme values.',
  unread: 'Later hours were not read.',
};

const listed = (items: readonly string[], separator = ', '): string => items.join(separator) || 'none';

/** The first, the worst and the last reading in time order, each once. */
function pointsOf({ first, worst, last }: Course): Reading[] {
  const isBetween = worst && worst.value !== first.value && worst.value !== last.value;
  const points = [first, ...(isBetween ? [worst] : []), last];
  return first.hour === last.hour && first.value === last.value && !isBetween ? [last] : points;
}

/** A small model does not know a reference range, so the chart says how a measure stands. */
function standingText(finding: Finding | undefined): string | undefined {
  if (!finding || finding.severity < MILD || finding.direction === 'normal') return undefined;
  return `${finding.severity === SEVERE ? 'very ' : ''}${finding.direction}`;
}

function measureLine({ evidence, pinned: { catalogue } }: Assessed, course: Course): string {
  const { variable, unit } = course;
  const finding = evidence.findings.find((each) => each.variable === variable);
  const measure = findMeasure(catalogue, variable);
  const points = pointsOf(course).map(({ value, hour }) => `${quantityText(value, '')}@${Math.round(hour)}`);
  // Laboratories differ in their units, and monitors do not.
  const named = measure?.kind === 'vital' ? '' : unit;
  const cuff = course.last.cuff !== undefined && `(cuff ${rounded(course.last.cuff, 0)})`;
  const isNormal = !course.worst && measure?.reference !== undefined && variable !== 'urine_output';
  const standing = (finding?.hour === course.last.hour && standingText(finding)) || (isNormal && 'normal');
  const note = finding?.hour === course.last.hour && finding.note && `(${finding.note})`;
  return [shortName(catalogue, variable), named, ...points, cuff, standing, note].filter(Boolean).join(' ');
}

function measureLines(state: Assessed): string[] {
  const { courses, findings } = state.evidence;
  const rank = ({ variable }: Course): number => {
    const index = findings.findIndex((finding) => finding.variable === variable && finding.severity >= MILD);
    return index < 0 ? findings.length : index;
  };
  const told = courses.filter(({ variable, worst }) => variable !== 'shock_index' || worst);
  const signs = findings.flatMap(({ variable, label, value, hour, basis }) => {
    if (basis) return value > 0 ? `${label} ${value}@${Math.round(hour)} (by ${basis})` : [];
    return variable === 'capillary_refill_delayed' ? `${label} ${value > 0 ? 'yes' : 'no'}@${Math.round(hour)}` : [];
  });
  return [...told.toSorted((a, b) => rank(a) - rank(b)).map((course) => measureLine(state, course)), ...signs];
}

function changeLine(state: Assessed): string | undefined {
  const { previous } = state.case;
  if (!previous) return undefined;
  const { critical, supports } = state.evidence.bedside;
  const namesOf = (list: readonly { variable: string }[]): string[] => list.map(({ variable }) => variable);
  const change = (what: string, names: readonly string[], others: readonly string[]): string[] => {
    const only = [...new Set(names)].filter((name) => !others.includes(name));
    return only.length > 0
      ? [`${what} ${listed(only.map((name) => inSentence(labelOf(state.pinned.catalogue, name))))}`]
      : [];
  };
  const changes = [
    ...change('newly critical:', namesOf(critical), namesOf(previous.critical)),
    ...change('no longer critical:', namesOf(previous.critical), namesOf(critical)),
    ...change('started:', namesOf(supports), previous.support),
    ...change('stopped:', previous.support, namesOf(supports)),
  ];
  const then = [
    ...(previous.risk === undefined || isInsufficient(state) ? [] : [`the risk was ${percent(previous.risk)}`]),
    ...previous.critical.map(
      ({ variable, value }) =>
        `${inSentence(labelOf(state.pinned.catalogue, variable))} was ${quantityText(value, '')}`,
    ),
  ];
  const since = changes.join('; ') || 'no change in critical values or support';
  return `Since the last review at hour ${Math.round(previous.hour)}${then.length > 0 ? ` (${listed(then)})` : ''}: ${since}.`;
}

function riskLine(state: Assessed): string {
  if (isInsufficient(state)) return 'Too little was measured to compute a risk of death. Name no risk in your text.';
  const { expertsRisk, bedside } = state.evidence;
  // Without the band a small model votes for the middle one even at 91%. Told "low", it calls a potassium of 9 low.
  const band = bandAt(state.bands, expertsRisk);
  const isBelied = band === state.bands[0] && bedside.critical.length > 0;
  const standing = isBelied ? 'which understates the danger of the critical values' : band.name;
  const doubts = bedside.doubts.flatMap(({ kind }) => DOUBTS[kind] ?? []);
  return [`Computed risk of death in hospital: ${percent(expertsRisk)}, ${standing}.`, ...doubts].join(' ');
}

function chartText(state: Assessed): string {
  const { catalogue } = state.pinned;
  const { critical, unconfirmed, supports, sedated, treatmentLimited, sofa } = state.evidence.bedside;
  const { chronicDialysis, baselineCreatinine } = state.case.profile;
  const background = [
    patientText(state),
    chronicDialysis && 'on chronic dialysis',
    baselineCreatinine && `usual creatinine ${quantityText(baselineCreatinine, '')}`,
    sedated && 'sedated',
    treatmentLimited && 'treatment is limited',
  ];
  const breaches = (list: typeof critical): string[] => list.map((breach) => breachText(breach, catalogue));
  return [
    `Patient: ${background.filter(Boolean).join('; ')}`,
    `Critical values: ${listed(breaches(critical), '; ')}`,
    unconfirmed.length > 0 && `One reading only: ${listed(breaches(unconfirmed), '; ')}`,
    `Support: ${listed(supports.map((support) => supportText(support, catalogue)))}`,
    changeLine(state),
    'Chart, as value@hour (first, worst, last):',
    ...measureLines(state),
    // Without its parts, since a model would take the points for platelets for their count.
    Object.keys(sofa.parts).length > 0 && `SOFA score ${sofa.total}${sofa.missing.length > 0 ? ' or more' : ''}`,
    `Not measured: ${listed(notMeasured(state).map((name) => inSentence(shortName(catalogue, name))))}`,
    riskLine(state),
  ]
    .filter(Boolean)
    .join('\n');
}

const charts = new WeakMap<Assessed['evidence'], string>();

/**
 * What every doctor and the leader read first, word for word the same in each call of a deliberation. It is made of
 * numbers and the catalogue's own words, so no id, date, ward or free text of the case can reach it.
 */
export function patientChart(state: Assessed): string {
  if (!charts.has(state.evidence)) charts.set(state.evidence, chartText(state));
  return charts.get(state.evidence)!;
}
