import { performWith, RecordedResults, simulate, type Opening, type OutcomeSource, type RecordedEvent } from '#engine';
import { CHAT } from '#llm/pure';
import { seatsPanel, type MortalityOptions, type MortalityPins, type MortalityState } from '#mortality/rules';
import type { DeliberationView, Platform } from '#platform';
import { chatsOf } from '../evaluation/scored-case';

/** The calls to a language model that a fork still needs. How long a panel sits depends on what it will answer. */
export interface Calls {
  /** If it sits for as many rounds as it did, and is asked again as often. */
  readonly expected: number;
  /** If it sits for every round that it may. */
  readonly withEveryRound: number;
}

export const NO_CALLS: Calls = { expected: 0, withEveryRound: 0 };

export interface PlannedFork {
  readonly parent: DeliberationView<MortalityState>;
  readonly opening: Opening;
  readonly pinned: MortalityPins;
  /** What the fork recorded before it was interrupted. */
  readonly begun: readonly RecordedEvent[];
}

/** Each doctor and the leader speak first and in every round. The paper's leader then gives a probability. */
function callsOfSitting(settings: MortalityOptions, seats: number, rounds: number): number {
  if (!seatsPanel(settings)) return 1;
  const held = Math.min(settings.maxRound, Math.max(rounds, settings.stopRule === 'leader' ? 1 : 0));
  return (seats + 1) * (held + 1) + Number(settings.promptStyle === 'paper');
}

const seatsOf = ({ assignment }: MortalityState): number => assignment?.seats.length ?? 0;

/** Runs the fork in memory, as far as it gets without asking a language model. */
export async function countCalls(
  host: Pick<Platform, 'closing' | 'ports' | 'workflows'>,
  fork: PlannedFork,
): Promise<Calls> {
  const { parent, opening, pinned, begun } = fork;
  if (!pinned.models) return NO_CALLS;
  const recorded = new RecordedResults([...begun, ...parent.events]);
  const perform = performWith((kind) => host.ports.find(kind), host.closing);
  let [answered, unanswered] = [0, 0];
  const outcomes: OutcomeSource = async (deliberation, attempt) => {
    const found = recorded.find(attempt);
    if (attempt.request?.kind !== CHAT) return found ?? perform(deliberation, attempt);
    if (found) answered++;
    else unanswered++;
    return found;
  };
  const workflow = host.workflows.version(opening.workflow, opening.version);
  const { state } = await simulate({ workflow, input: opening.input, pinned, outcomes });
  if (unanswered === 0) return NO_CALLS;

  const before = parent.state;
  const rounds = before.report?.rounds ?? 0;
  const repeats = Math.max(
    0,
    chatsOf(parent.events).length - callsOfSitting(before.pinned.settings, seatsOf(before), rounds),
  );
  const stillNeeded = (held: number): number =>
    Math.max(unanswered, callsOfSitting(pinned.settings, seatsOf(state as MortalityState), held) + repeats - answered);
  return { expected: stillNeeded(rounds), withEveryRound: stillNeeded(Infinity) };
}
