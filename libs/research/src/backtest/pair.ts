import { sum } from '#evaluation/pure';
import type { MortalityState } from '#mortality/rules';
import type { DeliberationView } from '#platform';
import { chatsOf } from '../evaluation/scored-case';

/** A result that was served, and is to be deliberated again. */
export interface Served {
  readonly deliberationId: string;
  readonly caseId: string;
  readonly patientId?: string;
  /** The same for all of a patient's stays. */
  readonly patient: string;
  /** Its stay's band is this result's. */
  readonly standsForStay: boolean;
  /** It is the result by which `eval --recorded` scores its stay. */
  readonly isScorable: boolean;
  /** Absent while the outcome is unknown. */
  readonly died?: boolean;
}

/** Stands in the place of a band where the data were too few to show one. */
export const INSUFFICIENT = 'insufficient';

/** All that a backtest keeps of a completed deliberation. */
export interface Side {
  readonly deliberationId: string;
  readonly risk: number;
  readonly band: string;
  readonly isUrgent: boolean;
  /** What it would cost to serve, whether or not its answers were reused. */
  readonly calls: number;
  readonly tokens: number;
  readonly reusedCalls: number;
}

export interface Pair extends Served {
  readonly before: Side;
  readonly after: Side;
  /** The changed bundle was fitted on this patient. */
  readonly isSeen: boolean;
}

export function sideOf({ id, state, events }: DeliberationView<MortalityState>): Side {
  const { risk, riskBand, reliability, urgency } = state.prediction!;
  const chats = chatsOf(events);
  return {
    deliberationId: id,
    risk,
    band: reliability === INSUFFICIENT ? INSUFFICIENT : riskBand,
    isUrgent: urgency === 'now',
    calls: chats.length,
    tokens: sum(chats.map(({ result: { usage } }) => usage.prompt + usage.completion)),
    reusedCalls: chats.filter(({ reused }) => reused).length,
  };
}
