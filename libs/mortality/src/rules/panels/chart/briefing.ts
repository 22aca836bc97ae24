import type { ChatMessage } from '#llm/pure';
import { inSentence, statedText } from '../../course-wording';
import { MARKED, type Finding, type Opinion, type Seat } from '../../events';
import { promptText } from '../../prompts';
import { findingsOf, owns } from '../../routing';
import { expertOf, isInsufficient, opinionsOf, passagesOf, seatOf, type Assessed, type Sitting } from '../../state';
import { excerptOf } from '../../steps/retrieval';
import { bandRange, clipped, percent, quantityText } from '../../wording';
import { lines, quoted, roleText, transcript } from '../briefing';
import { labelledPassages, type LabelledPassage } from '../citations';
import { shortName } from './names';
import { patientChart } from './patient-chart';
import { withoutUnsupported, type Sources } from './text-check';

export type ChartSitting = Sitting & Assessed;

export interface Brief {
  readonly messages: readonly ChatMessage[];
  readonly sources: Sources;
}

/** In characters. Dissent has no limit. */
const LIMITS = { title: 48, passage: 170, agreement: 110 };
/** The chart has the others. */
const MOST_FINDINGS = 4;
const MOST_ASKED_ABOUT = 2;

interface Detail {
  /** What the template is filled with, beside the chart. */
  readonly values: Readonly<Record<string, string>>;
  readonly prose: readonly string[];
  readonly findings?: readonly Finding[];
  readonly passages?: readonly LabelledPassage[];
}

const hasCritical = ({ evidence }: ChartSitting): boolean => evidence.bedside.critical.length > 0;

/** What a prompt's closing question asks about, since a small model answers its last line and little else. */
function gravestText({ evidence: { bedside, findings }, pinned: { catalogue } }: ChartSitting): string {
  const gravest =
    bedside.critical.length > 0 ? bedside.critical : findings.filter(({ severity }) => severity >= MARKED);
  const named = gravest
    .slice(0, MOST_ASKED_ABOUT)
    .map(({ variable, value }) => `${inSentence(shortName(catalogue, variable))} ${quantityText(value, '')}`);
  return named.join(' and ') || 'this chart';
}

/**
 * A server that enforces a schema does not show it to the model. So each band is quoted as the word to write: otherwise
 * a small model begins "Risk of", and its vote is whichever band the schema then leaves it.
 */
function bandsText(state: ChartSitting): string {
  // The schema still takes the lowest band, so that a model which insists on it is heard, and overruled.
  const offered = state.bands.slice(hasCritical(state) ? 1 : 0);
  if (isInsufficient(state)) return `${offered.map(({ name }) => `"${name}"`).join(' or ')}, for the risk of death`;
  return offered
    .map((band, index) => `"${band.name}" if ${index ? '' : 'the risk of death is '}${bandRange(state.bands, band)}`)
    .join(', ');
}

function briefOf(state: ChartSitting, prompt: string, { values, prose, findings = [], passages = [] }: Detail): Brief {
  const all = { chart: patientChart(state), bands: bandsText(state), gravest: gravestText(state), ...values };
  const oneLine = (texts: readonly string[]): string => texts.join('\n').replaceAll('\n', '; ');
  return {
    messages: [
      { role: 'system', content: promptText(state, 'chart-system') },
      { role: 'user', content: promptText(state, prompt, all) },
    ],
    sources: { text: oneLine(Object.values(all)), prose: oneLine(prose), findings, passages },
  };
}

const heard = (text: string, limit?: number): string => quoted(withoutUnsupported(text), limit);

function viewText(state: Sitting, opinion: Opinion, limit?: number): string {
  return `${seatOf(state, opinion).title} (${opinion.vote}${opinion.confidence === 1 ? ', unsure' : ''}): ${heard(opinion.reason, limit)}`;
}

function findingsText({ pinned, evidence }: ChartSitting, seat: Seat, findings: readonly Finding[]): string {
  const stated = findings.map((finding) => {
    const brief = { ...finding, label: shortName(pinned.catalogue, finding.variable), hour: Math.round(finding.hour) };
    return `${finding.id} ${statedText(brief, pinned.catalogue)}${finding.criterion ? `: ${finding.criterion.name}` : ''}`;
  });
  const isMeasured = evidence.courses.some(({ variable }) => owns(seat, variable, pinned.settings));
  return stated.join('\n') || (isMeasured ? 'nothing is abnormal now' : 'nothing was measured');
}

/** None beside a critical value, where a small model would hand a low number back. */
function cardText(state: ChartSitting, seat: Seat): string {
  if (isInsufficient(state) || hasCritical(state)) return '';
  const { risk, card } = expertOf(state, seat);
  // What lowers the risk is mostly normal, and a small model takes whatever is named for abnormal.
  const raising = card
    .filter(({ contribution }) => contribution > 0)
    .map(({ variable }) => inSentence(shortName(state.pinned.catalogue, variable)));
  return `Your own model's risk is ${percent(risk)}${raising.length > 0 ? `, raised by ${raising.join(', ')}` : ''}.`;
}

/** None where the department meets no criterion: a small model that reads of sepsis beside normal values finds sepsis. */
export function passagesToShow(state: ChartSitting, seat: Seat): number {
  const findings = findingsOf(seat, state.evidence, state.pinned.settings);
  return findings.some(({ criterion }) => criterion) ? passagesOf(state, seat).length : 0;
}

export function opinionBrief(state: ChartSitting, seat: Seat, passagesKept: number): Brief {
  const findings = findingsOf(seat, state.evidence, state.pinned.settings).slice(0, MOST_FINDINGS);
  const passages = labelledPassages(state, seat, passagesKept);
  const query = state.retrievals.find((retrieval) => retrieval.seat === seat.seat)?.query ?? '';
  const prose = passages.map(
    ({ label, title, text }) =>
      `${label} ${quoted(`${clipped(title, LIMITS.title)}: ${excerptOf(text, query, LIMITS.passage)}`)}`,
  );
  const values = {
    role: roleText(state, seat),
    findings: findingsText(state, seat, findings),
    card: cardText(state, seat),
    passages: lines(prose),
  };
  return briefOf(state, 'chart-opinion', { values, prose, findings, passages });
}

/** The residual: a doctor hears, in full, those whose vote differs from its own, or else the leader. */
export function revisionBrief(state: ChartSitting, seat: Seat, round: number): Brief {
  const { verdict, report } = state.residuals[round - 1]!;
  const before = opinionsOf(state, round - 1);
  const own = before.find((opinion) => opinion.seat === seat.seat)!;
  const opposed = before.filter(({ vote }) => vote !== own.vote).map((opinion) => viewText(state, opinion));
  const dispute =
    state.pinned.settings.deliberation === 'full'
      ? withoutUnsupported(transcript(state, round))
      : lines(opposed.length > 0 || own.vote === verdict ? opposed : [`Leader (${verdict}): ${heard(report)}`]);
  const said = `${own.vote}: ${heard(own.reason, LIMITS.agreement)}`;
  const values = { role: seat.title, own: said, verdict, dispute };
  return briefOf(state, 'chart-revision', { values, prose: [said, dispute] });
}

/** Its last report, and all the advice that it has given. */
function earlierText({ residuals }: Sitting): string {
  const spoken = residuals.filter(({ abstention }) => abstention === undefined);
  const last = spoken.at(-1);
  if (!last) return '';
  const advice = [...new Set(spoken.flatMap(({ check }) => check ?? []))];
  const standing =
    advice.length > 0 ? `Your advice stands, so add only what is new: ${heard(advice.join('; '))}\n` : '';
  return `You wrote: ${heard(last.report)}\n${standing}`;
}

export function leaderBrief(state: ChartSitting, round: number): Brief {
  const isFull = state.pinned.settings.deliberation === 'full';
  const verdict = state.residuals[round - 1]?.verdict;
  const views = opinionsOf(state, round).map((opinion) => {
    const { vote, doubt, check } = opinion;
    const view = viewText(state, opinion, vote === verdict && !isFull ? LIMITS.agreement : undefined);
    return [view, doubt && `Doubt: ${heard(doubt)}`, check && `Check: ${heard(check)}`].filter(Boolean).join(' ');
  });
  const opinions = lines(
    isFull && round > 0 ? [withoutUnsupported(transcript(state, round)), `Round ${round}`, ...views] : views,
  );
  const earlier = earlierText(state);
  return briefOf(state, 'chart-leader', { values: { earlier, opinions }, prose: [earlier, opinions] });
}
