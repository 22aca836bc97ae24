import { bedsideFields } from '../bedside/bedside';
import { VENTILATION } from '../bedside/support';
import { breachText, hourText, inSentence, sofaText, supportText } from '../course-wording';
import { findMeasure } from '../evidence/measures';
import { rounded } from '../numbers';
import type { Assessed } from '../state';
import { quantityText } from '../wording';

/** A list's row has room for this many. */
const NAMED_IN_A_ROW = 2;

export function unreadText({ case: { unreadHours } }: Assessed): string | undefined {
  return unreadHours
    ? `${rounded(unreadHours, 1)} later ${unreadHours === 1 ? 'hour was' : 'hours were'} not read`
    : undefined;
}

/** Such as `potassium 9, pH 7.1 and 2 more`. */
function criticalText({ evidence, pinned }: Assessed, most: number): string {
  const { critical } = evidence.bedside;
  const named = critical
    .slice(0, most)
    .map(
      ({ variable, value }) =>
        `${inSentence(findMeasure(pinned.catalogue, variable)!.label)} ${quantityText(value, '')}`,
    );
  return `${named.join(', ')}${critical.length > most ? ` and ${critical.length - most} more` : ''}`;
}

/** The result in a few words, for a list. It is the bare band where nothing else needs saying. */
export function rowHeadline(state: Assessed): string | undefined {
  const { critical, reliability } = bedsideFields(state.evidence.bedside);
  const parts = [
    critical.length > 0 && `critical: ${criticalText(state, NAMED_IN_A_ROW)}`,
    unreadText(state),
    reliability === 'insufficient' ? 'insufficient data' : state.prediction?.riskBand,
    reliability !== 'insufficient' && state.prediction?.discordant && `the panel says ${state.prediction.panelVerdict}`,
    state.evidence.bedside.doubts.some(({ kind }) => kind === 'support') && 'on support',
  ];
  return parts.filter(Boolean).join('; ') || undefined;
}

export interface Attention {
  /** What introduces the critical values. They are not the present ones where the record goes on. */
  readonly lead: string;
  /** Critical values. */
  readonly now: readonly string[];
  readonly soon: readonly string[];
  /** The support in force, and the organs' score. */
  readonly state: readonly string[];
}

export function attentionOf(state: Assessed): Attention {
  const { bedside, asOfHour } = state.evidence;
  const { catalogue } = state.pinned;
  const unread = unreadText(state);
  const { critical, unconfirmed, concerns, supports, sedated, treatmentLimited, sofa } = bedside;
  const support = supports.map((each) => supportText(each, catalogue)).join(', ');
  const wasVentilated =
    !supports.some(({ variable }) => variable === VENTILATION) &&
    state.case.observations.findLast(({ variable, value }) => variable === VENTILATION && value > 0);
  return {
    lead: unread ? `Critical as of ${hourText(asOfHour)} (${unread})` : 'Critical now',
    now: critical.map((breach) => `${breachText(breach, catalogue)}.`),
    soon: [
      ...concerns,
      ...unconfirmed.map((breach) => `${breachText(breach, catalogue)}. It is one reading: repeat it.`),
    ],
    state: [
      support ? `Support: ${support}.` : 'No organ support is charted as in force.',
      wasVentilated && `Ventilation was last charted at ${hourText(wasVentilated.since ?? wasVentilated.hour)}.`,
      sedated && 'The patient is sedated.',
      treatmentLimited && 'A limit of treatment is charted.',
      `${sofaText(sofa)}.`,
    ].filter((line) => typeof line === 'string'),
  };
}
