import { finalized, medianVote, pooledProbability, residualOf } from '../consensus';
import type { MortalityEvent, Opinion, Residual } from '../events';
import { opinionsOf, seatOf, type Sitting } from '../state';
import { capitalized } from '../wording';
import type { Panel } from './panel';
import { firstOpinion, revisedOpinion } from './rules-doctor';
import { assess } from './rules-grounds';

const isUnmeasured = (state: Sitting, opinion: Opinion): boolean =>
  state.panelVersion > 1 && assess(state, seatOf(state, opinion)).grade === undefined;

function positionsOf(state: Sitting, opinions: readonly Opinion[], verb: string, mechanisms: number): string {
  const positions = opinions.map((opinion) => {
    const grounds =
      opinion.mechanisms.slice(0, mechanisms).join(', ') ||
      (isUnmeasured(state, opinion) ? 'not measured' : 'no criterion met');
    return `${seatOf(state, opinion).title} ${verb}${opinion.vote}: ${grounds}.`;
  });
  return positions.join(' ');
}

function reportOf(state: Sitting, opinions: readonly Opinion[], verdict: string): string {
  const holding = opinions.filter(({ vote }) => vote === verdict).length;
  const headline = `${capitalized(verdict)} risk, by ${holding} of ${opinions.length} votes.`;
  return `${headline} ${positionsOf(state, opinions, 'votes ', Infinity)}`;
}

/** What fusion embeds. Fitted heads depend on its wording, and its length is most of the cost of a case. */
function compactReportOf(state: Sitting, opinions: readonly Opinion[], residual: Residual): string {
  return `${capitalized(residual.verdict)} risk, ${residual.consensus} consensus. ${positionsOf(state, opinions, '', 2)}`;
}

/** A deterministic panel that needs no language model. Its doctors take no time, so a round is one step. */
export const rulesPanel: Panel = {
  opinionSteps(state, round, ready) {
    if (ready.length < state.assignment.seats.length) return [];
    const opine = round === 0 ? firstOpinion : revisedOpinion;
    return [
      {
        key: `opinion/${round}/all`,
        stage: 'consultation',
        decide: (): MortalityEvent[] => ready.map((seat) => ({ type: 'opinion.produced', data: opine(state, seat) })),
      },
    ];
  },

  leaderStep: (state, round) => ({
    key: `leader/${round}`,
    stage: 'consensus',
    decide(): MortalityEvent[] {
      const opinions = opinionsOf(state, round);
      const verdict = medianVote(state, opinions);
      const residual = residualOf(state, round, { verdict, report: reportOf(state, opinions, verdict) });
      const computed = { type: 'residual.computed', data: residual } as const;
      if (!residual.stop) return [computed];
      const full = state.pinned.settings.deliberation === 'full';
      const text = full ? residual.report : compactReportOf(state, opinions, residual);
      return [computed, finalized(state, residual, pooledProbability(opinions), text)];
    },
  }),
};
