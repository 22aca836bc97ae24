import { modelStep, type ChatMessage, type ModelsPin } from '#llm/pure';
import { bandAt, riskOfVote } from '../bands';
import { finalized, pooledProbability, residualOf } from '../consensus';
import type { MortalityEvent, MortalityStep, Opinion, Seat } from '../events';
import type { MortalityOptions } from '../options';
import { DOCTOR, LEADER } from '../pins';
import { promptText } from '../prompts';
import { departmentOf } from '../routing';
import { opinionsOf, passagesOf, type Sitting } from '../state';
import {
  estimateSchema,
  leaderSchema,
  probabilitySchema,
  revisionSchema,
  voteSchema,
  type OpinionAnswer,
  type RevisionAnswer,
} from './answers';
import type { Briefing } from './briefing';
import { checkCitations, citableOf, labelledPassages, type Citable } from './citations';
import { leanBriefing } from './lean-briefing';
import { mechanismsIn } from './mechanisms';
import type { Panel } from './panel';
import { finalProbabilityMessages, paperBriefing } from './paper-briefing';

type Position = Pick<Opinion, 'vote' | 'probability' | 'stance'>;

const isPaper = ({ promptStyle }: MortalityOptions): boolean => promptStyle === 'paper';
const briefingOf = (state: Sitting): Briefing => (isPaper(state.pinned.settings) ? paperBriefing : leanBriefing);

function firstPosition({ bands }: Sitting, answer: OpinionAnswer): Position {
  return 'vote' in answer
    ? { vote: answer.vote, probability: riskOfVote(bands, answer.vote) }
    : { vote: bandAt(bands, answer.probability).name, probability: answer.probability };
}

function voteOf(state: Sitting, round: number, { answer, alternative }: RevisionAnswer): string {
  const { verdict } = state.residuals[round - 1]!;
  return answer === 'agree' ? verdict : (alternative ?? state.bands.find(({ name }) => name !== verdict)!.name);
}

export function revisedPosition(state: Sitting, seat: Seat, round: number, vote: string): Position {
  const before = opinionsOf(state, round - 1).find((opinion) => opinion.seat === seat.seat)!;
  return {
    vote,
    probability: vote === before.vote ? before.probability : riskOfVote(state.bands, vote),
    stance: vote === state.residuals[round - 1]!.verdict ? 'agree' : 'disagree',
  };
}

function opinionStep(state: Sitting, seat: Seat, round: number, models: ModelsPin): MortalityStep {
  const { settings } = state.pinned;
  const briefing = briefingOf(state);
  const citable = (kept: number): Citable =>
    citableOf(briefing.findings(state, seat), labelledPassages(state, seat, kept));
  const verdict = state.residuals[round - 1]?.verdict;

  return modelStep<OpinionAnswer | RevisionAnswer, MortalityEvent>({
    key: `opinion/${round}/seat${seat.seat}`,
    stage: 'consultation',
    role: DOCTOR,
    round,
    models,
    passages: passagesOf(state, seat).length,
    messages: (kept) => briefing.doctor(state, seat, round, labelledPassages(state, seat, kept)),
    schema(kept) {
      if (round > 0)
        return revisionSchema(
          state.bands.filter(({ name }) => name !== verdict),
          citable(kept),
        );
      return isPaper(settings) ? estimateSchema(citable(kept)) : voteSchema(state.bands, citable(kept));
    },
    decide(answer, { passagesKept }) {
      const opinion: Opinion = {
        seat: seat.seat,
        round,
        ...('answer' in answer
          ? revisedPosition(state, seat, round, voteOf(state, round, answer))
          : firstPosition(state, answer)),
        confidence: answer.confidence,
        mechanisms: mechanismsIn(answer.reason, settings.departments, departmentOf(seat, settings)),
        reason: answer.reason,
        ...checkCitations(answer.citations, citable(passagesKept)),
      };
      return [{ type: 'opinion.produced', data: opinion }];
    },
  });
}

/** Under `stopRule: leader`, the leader is also asked whether another round is needed. */
export function withQuestionOfRounds(state: Sitting, messages: readonly ChatMessage[]): ChatMessage[] {
  return messages.map((message) =>
    message.role === 'user'
      ? { ...message, content: `${message.content}\n${promptText(state, 'another-round')}` }
      : message,
  );
}

function leaderStep(state: Sitting, round: number, models: ModelsPin): MortalityStep {
  const { settings } = state.pinned;
  const decidesOnRounds = settings.stopRule === 'leader' && round > 0;

  return modelStep({
    key: `leader/${round}`,
    stage: 'consensus',
    role: LEADER,
    round,
    models,
    messages() {
      const messages = briefingOf(state).leader(state, round);
      return decidesOnRounds ? withQuestionOfRounds(state, messages) : messages;
    },
    schema: () => leaderSchema(state.bands, decidesOnRounds),
    decide({ verdict, report, action }): MortalityEvent[] {
      const residual = residualOf(state, round, { verdict, report, ...(action && { anotherRound: action === 'yes' }) });
      const computed = { type: 'residual.computed', data: residual } as const;
      if (!residual.stop || isPaper(settings)) return [computed];
      return [computed, finalized(state, residual, pooledProbability(opinionsOf(state, round)), report)];
    },
  });
}

/** A language model's panel in version 1, and under the paper's prompts. Each call is a step of its own. */
export function modelPanel(models: ModelsPin): Panel {
  return {
    opinionSteps: (state, round, ready) => ready.map((seat) => opinionStep(state, seat, round, models)),
    leaderStep: (state, round) => leaderStep(state, round, models),
    closingStep: (state, last) =>
      modelStep({
        key: 'leader/probability',
        stage: 'consensus',
        role: LEADER,
        models,
        messages: () => finalProbabilityMessages(state, last),
        schema: probabilitySchema,
        decide: ({ probability }) => [finalized(state, last, probability, last.report)],
      }),
  };
}
