import { rankOf } from './bands';
import type { MortalityEvent, Opinion, Residual } from './events';
import { logit, rounded, sigmoid, sum } from './numbers';
import { opinionsOf, type Sitting } from './state';

const KEY_MECHANISMS = 3;
const HESITANT = 1;

/** What a leader, of either panel, says of a round. */
export interface Ruling {
  readonly verdict: string;
  readonly report: string;
  /** Counts only under `stopRule: leader`. A leader who does not say follows the residual. */
  readonly anotherRound?: boolean;
}

/** The doctors' estimates, averaged in log-odds and weighted by confidence. */
export function pooledProbability(opinions: readonly Opinion[]): number {
  const weighted = sum(opinions.map(({ probability, confidence }) => confidence * logit(probability)));
  return rounded(sigmoid(weighted / sum(opinions.map(({ confidence }) => confidence))));
}

/** The confidence-weighted median vote. An even split goes to the higher band, the safer error. */
export function medianVote(state: Sitting, opinions: readonly Opinion[]): string {
  const half = sum(opinions.map(({ confidence }) => confidence)) / 2;
  const weightFrom = (rank: number): number =>
    sum(opinions.filter(({ vote }) => rankOf(state.bands, vote) >= rank).map(({ confidence }) => confidence));
  return state.bands.findLast((_, rank) => weightFrom(rank) >= half)!.name;
}

/** Another round would only repeat this one. */
function noVoteMoved(state: Sitting, round: number): boolean {
  const before = opinionsOf(state, round - 1);
  return opinionsOf(state, round).every(
    ({ seat, vote }) => before.find((opinion) => opinion.seat === seat)?.vote === vote,
  );
}

function stopOf(state: Sitting, round: number, dissent: readonly Opinion[], ruling: Ruling): Residual['stop'] {
  const { stopRule, maxRound } = state.pinned.settings;
  const isMinority = dissent.length < opinionsOf(state, round).length / 2;
  const hesitant = isMinority && dissent.every(({ confidence }) => confidence === HESITANT);
  const settled = dissent.length === 0 ? 'unanimous' : hesitant ? 'weak dissent' : undefined;
  const stuck = state.panelVersion > 1 && noVoteMoved(state, round) ? 'no vote moved' : undefined;
  const limit = round >= maxRound ? 'round limit' : undefined;
  if (stopRule === 'residual') return settled ?? stuck ?? limit;
  // The paper's first round always runs.
  if (round === 0) return limit;
  if (ruling.anotherRound === undefined) return settled ?? limit;
  return ruling.anotherRound ? limit : 'leader';
}

/** The compact state of a whole round. Rules build it from the votes; no model is trusted to count them. */
export function residualOf(state: Sitting, round: number, ruling: Ruling): Residual {
  const opinions = opinionsOf(state, round);
  const dissent = opinions.filter(({ vote }) => vote !== ruling.verdict);
  const weightOf = (some: readonly Opinion[]): number => sum(some.map(({ confidence }) => confidence));
  const agreement = rounded(1 - weightOf(dissent) / weightOf(opinions));
  const stop = stopOf(state, round, dissent, ruling);
  // Each doctor's first mechanism goes before anyone's second.
  const mechanisms = [0, 1, 2].flatMap((rank) => opinions.flatMap((opinion) => opinion.mechanisms[rank] ?? []));
  return {
    round,
    verdict: ruling.verdict,
    report: ruling.report,
    agreement,
    consensus: agreement >= 0.8 ? 'strong' : agreement >= 0.5 ? 'moderate' : 'weak',
    mechanisms: [...new Set(mechanisms)].slice(0, KEY_MECHANISMS),
    dissenters: dissent.map(({ seat }) => seat),
    ...(stop && { stop }),
  };
}

/** Doctors of sound organs outvote the one whose organ fails, so a critical value rules out the lowest band. */
function finalVerdict({ panelVersion, evidence, bands }: Sitting, verdict: string): string {
  const isRuledOut = panelVersion > 1 && rankOf(bands, verdict) === 0 && evidence.bedside!.critical.length > 0;
  return isRuledOut ? bands[1]!.name : verdict;
}

export function finalized(state: Sitting, residual: Residual, probability: number, text: string): MortalityEvent {
  const verdict = finalVerdict(state, residual.verdict);
  return { type: 'report.finalized', data: { verdict, probability, text, rounds: residual.round } };
}
