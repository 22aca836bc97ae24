import { z } from 'zod';
import {
  PERSON,
  type EffectRequest,
  type EffectStep,
  type NewEvent,
  type Port,
  type Step,
  type Workflow,
} from '#engine';
import type { WorkflowRegistration } from '#operations';

// A workflow that knows no medicine: voters are asked at once, their votes are added up, and a person may sign.

export interface Poll {
  caseId: string;
  patientId?: string;
  question: string;
  voters: number;
  signed?: boolean;
}

export interface PollState {
  poll: Poll;
  weight: number;
  votes: Record<number, number>;
  total?: number;
  signature?: string;
}

export interface VoteRequest extends EffectRequest {
  kind: 'vote';
  voter: number;
  question: string;
  hint?: string;
}

const voteStep = ({ poll }: PollState, voter: number): EffectStep<NewEvent, VoteRequest, { vote: unknown }> => ({
  key: `vote/${voter}`,
  stage: 'voting',
  request: { kind: 'vote', voter, question: poll.question },
  maxAttempts: 2,
  amend: ({ reason }) => ({ kind: 'vote', voter, question: poll.question, hint: reason }),
  decide: ({ vote }) =>
    typeof vote === 'number' ? [{ type: 'poll.voted', data: { voter, vote } }] : { rejected: 'not a number' },
});

export const pollWorkflow: Workflow<PollState, NewEvent<string, any>, Poll> = {
  name: 'poll',
  version: 1,
  stages: { voting: ['poll.opened'], counting: ['poll.voted'] },
  openingEvent: 'poll.opened',
  inputSchema: z.custom<Poll>(),
  eventSchemas: { 'poll.voted': z.any(), 'poll.counted': z.any(), 'poll.signed': z.any() },
  subject: ({ caseId, patientId }) => ({ caseId, patientId }),
  start: (poll, pinned) => ({ poll, weight: (pinned.settings as { weight: number }).weight, votes: {} }),
  evolve(state, { type, data }) {
    if (type === 'poll.voted') return { ...state, votes: { ...state.votes, [data.voter]: data.vote } };
    return type === 'poll.counted' ? { ...state, total: data.total } : { ...state, signature: data.signature };
  },
  next(state): Step[] {
    const voters = Array.from({ length: state.poll.voters }, (_, index) => index + 1);
    const silent = voters.filter((voter) => !(voter in state.votes));
    if (silent.length > 0) return silent.map((voter) => voteStep(state, voter));
    const total = state.weight * voters.reduce((sum, voter) => sum + (state.votes[voter] ?? 0), 0);
    if (state.total === undefined)
      return [{ key: 'count', stage: 'counting', decide: () => [{ type: 'poll.counted', data: { total } }] }];
    if (!state.poll.signed || state.signature) return [];
    const decide: EffectStep['decide'] = (signature) =>
      typeof signature === 'string'
        ? [{ type: 'poll.signed', data: { signature } }]
        : { rejected: 'a signature is text' };
    return [{ key: 'sign', stage: 'counting', request: { kind: PERSON }, decide }];
  },
  summarize: ({ total, poll }) => ({ headline: poll.question, risk: total === undefined ? undefined : total / 100 }),
};

export const pollRegistration: WorkflowRegistration<PollState, { weight: number }, Poll> = {
  versions: [pollWorkflow],
  optionsSchema: z.strictObject({ weight: z.number().default(1) }),
  presets: { heavy: { weight: 10, $settings: { maxOpen: 7 } } },
  pin: (settings) => Promise.resolve({ settings }),
  alterInput: (poll, key, value) => (key === 'voters' ? { ...poll, voters: Number(value) } : undefined),
  result: ({ state, usage }) => ({
    total: state.total,
    tokens: { prompt: usage.prompt, completion: usage.completion },
  }),
  report: ({ state }) => `total ${state.total}`,
};

/** Each voter votes their own number unless `answer` says otherwise. */
export function votePort(
  answer: (request: VoteRequest) => unknown = ({ voter }) => voter,
): Port<VoteRequest> & { calls: VoteRequest[] } {
  const calls: VoteRequest[] = [];
  return {
    calls,
    async perform(request) {
      calls.push(request);
      return { vote: await answer(request), usage: { prompt: 10, completion: 1 } };
    },
  };
}
