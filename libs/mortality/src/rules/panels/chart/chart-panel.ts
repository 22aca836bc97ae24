import { withoutUndefined, type StepFailure } from '#engine';
import type { ModelsPin } from '#llm/pure';
import { riskOfVote } from '../../bands';
import { finalized, medianVote, pooledProbability, residualOf, type Ruling } from '../../consensus';
import type { MortalityEvent, MortalityStep, Opinion, Residual, Seat } from '../../events';
import { DOCTOR, LEADER } from '../../pins';
import { departmentOf } from '../../routing';
import { abstainers, hasSpoken, isAssessed, opinionsOf, type Sitting } from '../../state';
import {
  assessmentSchema,
  handoverSchema,
  secondThoughtSchema,
  type Assessment,
  type HandoverAnswer,
  type SecondThought,
} from '../answers';
import { checkCitations, citableOf } from '../citations';
import { mechanismsIn } from '../mechanisms';
import { revisedPosition, withQuestionOfRounds } from '../model-panel';
import type { Panel } from '../panel';
import { leaderBrief, opinionBrief, passagesToShow, revisionBrief, type ChartSitting } from './briefing';
import { affordsRound } from './budget';
import { checkedStep } from './checked-step';
import { textCheck, type Sources } from './text-check';

type Remarks = Pick<Opinion, 'doubt' | 'check' | 'unsupported'>;

/** What a model writes where it was told to leave a remark empty. */
const NOTHING = /^(none|n\/a|empty)?\.?$/i;
const remarkIn = ({ text }: { text: string }): string | undefined => (NOTHING.test(text) ? undefined : text);

/** An answer's texts, checked. What is empty is left out. */
function checked(
  state: ChartSitting,
  sources: Sources,
  main: string,
  { doubt = '', check = '' }: Remarks = {},
): { main: string; remarks: Remarks; cited: string[] } {
  const read = textCheck(state, sources);
  const texts = [read(main), read(doubt), read(check, true)] as const;
  const unsupported = [...new Set(texts.flatMap((text) => text.unsupported))];
  return {
    main: texts[0].text,
    remarks: withoutUndefined({
      doubt: remarkIn(texts[1]),
      check: remarkIn(texts[2]),
      unsupported: unsupported.length > 0 ? unsupported : undefined,
    }),
    cited: texts.flatMap(({ cited }) => cited),
  };
}

const isPassedOver = ({ abstentions }: Sitting, seat: number, round: number): boolean =>
  abstentions.some((each) => each.seat === seat && each.round === round);

/**
 * Undefined where most of the panel would then be missing. A failed call may be the first sign of an outage, so that
 * doctor is only passed over, and is asked once more when its colleagues have answered.
 */
function abstention(
  state: Sitting,
  { seat }: Seat,
  round: number,
  { kind, cause }: StepFailure,
): MortalityEvent[] | undefined {
  const final = kind === 'rejected' || isPassedOver(state, seat, round);
  const missing = final
    ? abstainers(state)
    : state.abstentions.filter((each) => !hasSpoken(state, each.seat, each.round));
  if (new Set([...missing.map((each) => each.seat), seat]).size > state.assignment.seats.length / 2) return undefined;
  return [{ type: 'opinion.withheld', data: { seat, round, cause, final } }];
}

function doctorStep(state: ChartSitting, seat: Seat, round: number, models: ModelsPin): MortalityStep {
  const { settings } = state.pinned;
  const asked = {
    key: `opinion/${round}/seat${seat.seat}${isPassedOver(state, seat.seat, round) ? '/late' : ''}`,
    stage: 'consultation',
    role: DOCTOR,
    round,
    fallback: (failure: StepFailure) => abstention(state, seat, round, failure),
  };
  const taken = (
    said: Omit<Opinion, 'seat' | 'round' | 'mechanisms'>,
  ): { events: MortalityEvent[]; unsupported: string[] } => {
    const mechanisms = mechanismsIn(said.reason, settings.departments, departmentOf(seat, settings));
    return {
      events: [{ type: 'opinion.produced', data: { seat: seat.seat, round, mechanisms, ...said } }],
      unsupported: [...new Set([...(said.unsupported ?? []), ...said.unknownCitations])],
    };
  };

  if (round > 0) {
    return checkedStep<SecondThought>(state, models, {
      ...asked,
      brief: () => revisionBrief(state, seat, round),
      schema: () => secondThoughtSchema(state.bands),
      read(answer, sources) {
        const { main: reason, remarks } = checked(state, sources, answer.reason);
        const position = revisedPosition(state, seat, round, answer.vote);
        return taken({
          ...position,
          confidence: answer.confidence,
          reason,
          ...remarks,
          citations: [],
          unknownCitations: [],
        });
      },
    });
  }
  return checkedStep<Assessment>(state, models, {
    ...asked,
    passages: passagesToShow(state, seat),
    brief: (kept) => opinionBrief(state, seat, kept),
    schema: ({ findings, passages }) => assessmentSchema(state.bands, citableOf(findings, passages)),
    read(answer, sources) {
      const { vote, confidence } = answer;
      const { main: reason, remarks, cited } = checked(state, sources, answer.reason, answer);
      const listed = checkCitations(answer.citations, citableOf(sources.findings, sources.passages));
      const citations = [...new Set([...listed.citations, ...cited])];
      return taken({
        vote,
        probability: riskOfVote(state.bands, vote),
        confidence,
        reason,
        ...remarks,
        ...listed,
        citations,
      });
    },
  });
}

function leaderStep(state: ChartSitting, round: number, models: ModelsPin): MortalityStep {
  const opinions = opinionsOf(state, round);
  const decidesOnRounds = state.pinned.settings.stopRule === 'leader' && round > 0;
  const ruled = (ruling: Ruling, more: Remarks & Pick<Residual, 'abstention'>): MortalityEvent[] => {
    const counted = residualOf(state, round, ruling);
    const isSpent = !counted.stop && !affordsRound(state, round + 1);
    const residual: Residual = { ...counted, ...more, ...(isSpent && { stop: 'token budget' }) };
    const computed = { type: 'residual.computed', data: residual } as const;
    return residual.stop
      ? [computed, finalized(state, residual, pooledProbability(opinions), ruling.report)]
      : [computed];
  };

  return checkedStep<HandoverAnswer>(state, models, {
    key: `leader/${round}`,
    stage: 'consensus',
    role: LEADER,
    round,
    brief() {
      const brief = leaderBrief(state, round);
      return decidesOnRounds ? { ...brief, messages: withQuestionOfRounds(state, brief.messages) } : brief;
    },
    schema: () => handoverSchema(state.bands, decidesOnRounds),
    read(answer, sources) {
      const { verdict, action } = answer;
      const { main: report, remarks } = checked(state, sources, answer.report, answer);
      const events = ruled({ verdict, report, ...(action && { anotherRound: action === 'yes' }) }, remarks);
      return { events, unsupported: remarks.unsupported ?? [] };
    },
    // Nobody else is asked meanwhile, so a failed call cannot be told from an outage, which `retry` mends.
    fallback({ kind, cause }) {
      if (kind !== 'rejected') return undefined;
      const report = state.residuals.at(-1)?.report ?? 'The leader gave no report.';
      return ruled({ verdict: medianVote(state, opinions), report }, { abstention: cause });
    },
  });
}

function assessed(state: Sitting): ChartSitting {
  if (!isAssessed(state)) throw new Error('The panel has no chart to read.');
  return state;
}

/** A language model's panel from version 2 on: all read one chart, and what they write is checked against it. */
export function chartPanel(models: ModelsPin): Panel {
  return {
    opinionSteps(state, round, ready) {
      const isAwaited = (seat: Seat): boolean =>
        !hasSpoken(state, seat.seat, round) &&
        !state.abstentions.some((each) => each.seat === seat.seat && (each.final || each.round === round));
      const othersHaveAnswered = !state.assignment.seats.some(isAwaited);
      return ready
        .filter((seat) => othersHaveAnswered || !isPassedOver(state, seat.seat, round))
        .map((seat) => doctorStep(assessed(state), seat, round, models));
    },
    leaderStep: (state, round) => leaderStep(assessed(state), round, models),
  };
}
