import { pollWorkflow, votePort } from '#test/poll-workflow';
import { drive, findDivergence, openDeliberation, performWith, serializeEvent } from '.';

const pinned = { settings: { weight: 1 } };

/** The types of the events of each append, when one stage is driven. */
async function appendsOf(stage: string, neighbours?: string[]) {
  const data = { input: { caseId: 'c', question: 'why?', voters: 1 } };
  const events = [serializeEvent({ type: pollWorkflow.openingEvent, data }, 1, new Date().toISOString(), null)];
  const appends: string[][] = [];
  const journal = {
    append: async (_before, change) =>
      appends.push(change.events.map(({ type }) => type)) > 0 && events.push(...change.events) > 0,
    catchUp: async (known) => known,
  };
  const outcomes = performWith(() => votePort(), new AbortController().signal);
  await drive(openDeliberation('id', pollWorkflow as any, events[0]!, pinned), {
    journal,
    outcomes,
    stage,
    neighbours,
  });
  expect(findDivergence({ id: 'id', events, pinned, workflow: pollWorkflow })).toBeUndefined();
  return appends;
}

describe('driving one stage', () => {
  it("stops at another stage's step", async () => {
    expect(await appendsOf('voting')).toEqual([['effect.recorded', 'poll.voted']]);
  });

  it("writes a neighbour's pure step in the same append", async () => {
    expect(await appendsOf('voting', ['counting'])).toEqual([['effect.recorded', 'poll.voted', 'poll.counted']]);
  });

  it("never starts a neighbour's effect, for which it has no claim", async () => {
    expect(await appendsOf('counting', ['voting'])).toEqual([]);
  });
});
