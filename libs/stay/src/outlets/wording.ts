import { findVariable, HOUR_MS } from '#ehr/pure';
import { percent, quantityText } from '#mortality/rules';
import type { Bulletin } from './bulletin';

/** CDS Hooks wants a summary of under 140 characters, and a pager has no more room. */
const LONGEST_SUMMARY = 139;

const hourText = (hour: number): string => `hour ${Number(hour.toFixed(1))}`;
export const labelOf = (variable: string): string => findVariable(variable)?.label ?? variable;

function valueText({ variable, value }: Bulletin['critical'][number]): string {
  return `${labelOf(variable)} ${quantityText(value, findVariable(variable)?.displayUnit ?? '')}`;
}

function ageText(milliseconds: number): string {
  const hours = Math.max(0, milliseconds) / HOUR_MS;
  if (hours < 2) return `${Math.floor(hours * 60)} min`;
  return hours < 48 ? `${Math.floor(hours)} h` : `${Math.floor(hours / 24)} days`;
}

interface Rated {
  readonly risk?: number;
  readonly riskBand?: string;
  readonly reliability?: string;
}

/** Undefined where there is no risk, or none that may be shown. */
function riskOf({ risk, riskBand, reliability }: Rated = {}): string | undefined {
  return risk === undefined || reliability === 'insufficient' ? undefined : `${percent(risk)} (${riskBand})`;
}

/** The current result's risk, or until there is one, that of the stay's experts, once they have assessed it. */
export function shownRisk({ current, stay }: Bulletin): Rated {
  if (current?.result.status === 'completed') return current.result;
  return stay?.hour === undefined ? {} : stay;
}

function riskText(bulletin: Bulletin): string {
  const shown = shownRisk(bulletin);
  const risk = riskOf(shown);
  if (risk) return `${shown === bulletin.stay ? 'Provisional risk' : 'Risk'} of death ${risk}.`;
  if (shown.reliability === 'insufficient') return 'No risk: insufficient data.';
  if (bulletin.current) return 'No risk: the assessment failed.';
  return bulletin.standing && !bulletin.pending ? 'No risk: the result was withdrawn.' : 'No risk yet.';
}

const criticalLead = ({ isPast }: Bulletin): string => (isPast ? 'Critical earlier' : 'Critical');

/** One line, which names as many critical values as fit. */
export function summaryOf(bulletin: Bulletin): string {
  const { critical, isOld, current, dataAt, readAt } = bulletin;
  const age = isOld
    ? `Old: data from ${ageText(readAt - Math.min(dataAt, current?.dataAt ?? dataAt))} ago.`
    : `Data ${ageText(readAt - dataAt)} old.`;
  const rest = `${riskText(bulletin)} ${age}`;
  if (critical.length === 0) return rest;
  for (let count = critical.length; count > 0; count--) {
    const more = count < critical.length ? ` and ${critical.length - count} more` : '';
    const line = `${criticalLead(bulletin)}: ${critical.slice(0, count).map(valueText).join(', ')}${more}. ${rest}`;
    if (line.length <= LONGEST_SUMMARY) return line;
  }
  return `${criticalLead(bulletin)} values. ${rest}`;
}

export function criticalText(bulletin: Bulletin): string | undefined {
  const values = bulletin.critical.map((it) => `${valueText(it)} at ${hourText(it.hour)}`);
  return values.length > 0 ? `${criticalLead(bulletin)}: ${values.join('; ')}.` : undefined;
}

/** Where the risk comes from, and what limits it. */
export function riskLines(bulletin: Bulletin): string[] {
  const { current, pending, stay, readAt } = bulletin;
  const { status, asOfHour = 0, unreadHours, discordant, panelVerdict } = current?.result ?? {};
  const isCompleted = current !== undefined && status === 'completed';
  const shown = shownRisk(bulletin);
  const experts = stay?.hour !== undefined && stay.hour > asOfHour && isCompleted ? stay : undefined;
  return [
    riskText(bulletin).replace('of death', 'of death in hospital:'),
    isCompleted &&
      `It rests on values up to ${hourText(asOfHour)} in the ICU, from ${ageText(readAt - current.dataAt)} ago.`,
    unreadHours && `The record's ${Number(unreadHours.toFixed(1))} later hours were not read.`,
    !isCompleted && riskOf(shown) && "It is the models' own estimate. The panel has given no result.",
    shown.reliability === 'limited' && 'Its reliability is limited: the case lies outside what was validated.',
    discordant && riskOf(shown) && `The panel disagrees, and says ${panelVerdict}.`,
    experts?.hour && `At ${hourText(experts.hour)} the models give ${riskOf(experts) ?? 'no risk: insufficient data'}.`,
    pending && 'Newer data are being assessed.',
  ].filter((line) => typeof line === 'string');
}

export function ageLine({ dataAt, readAt, isOld }: Bulletin): string {
  const time = `${new Date(dataAt).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  return isOld
    ? `This is old, and may not describe the patient now. The newest data are from ${time}, ${ageText(readAt - dataAt)} ago.`
    : `The newest data are from ${time}.`;
}
