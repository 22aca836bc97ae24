import fc from 'fast-check';
import { pollWorkflow, votePort } from '#test/poll-workflow';
import { canonicalJson, findDivergence, simulate } from '.';

const pinned = { settings: { weight: 1 } };
const poll = { caseId: 'c', question: 'why?', voters: 3 };
const run = (port = votePort(), input = poll, workflow = pollWorkflow) =>
  simulate({ workflow, input, pinned, ports: { vote: port } });
const divergenceOf = ({ id, events }, workflow = pollWorkflow) => findDivergence({ id, events, pinned, workflow });
const withData = (event, data) => ({ ...event, data, payload: canonicalJson(data) });

describe('driving a workflow', () => {
  it('reaches the same state in whatever order the answers come, and each history derives again', async () => {
    await fc.assert(
      fc.asyncProperty(fc.scheduler(), fc.integer({ min: 1, max: 6 }), async (scheduler, voters) => {
        const port = votePort(({ voter }) => scheduler.schedule(Promise.resolve(voter)));
        const end = await scheduler.waitFor(run(port, { ...poll, voters }));
        expect(end.state.total).toBe((voters * (voters + 1)) / 2);
        expect(port.calls).toHaveLength(voters);
        expect(divergenceOf(end)).toBeUndefined();
      }),
      { numRuns: 40 },
    );
  });

  it('records a refused answer as its own attempt, counts its tokens, and asks again with the reason', async () => {
    const port = votePort(({ hint }) => (hint ? 5 : 'five'));
    const end = await run(port, { ...poll, voters: 1 });
    expect(end.events.map(({ key }) => key)).toEqual([null, 'vote/1/try1', 'vote/1/try2', null, 'count']);
    expect(port.calls[1].hint).toBe('not a number');
    expect(end.usage).toMatchObject({ prompt: 20, completion: 2, calls: 2 });
  });

  it("fails when the allowance is spent, and keeps a sibling's late answer", async () => {
    const late = () => new Promise((resolve) => setTimeout(resolve, 20, 2));
    const end = await run(
      votePort(({ voter }) => (voter === 1 ? 'never' : late())),
      { ...poll, voters: 2 },
    );
    expect(end.failure).toEqual({
      step: 'vote/1',
      stage: 'voting',
      cause: 'no usable answer in 2 attempts: not a number',
    });
    expect(end.state).toMatchObject({ votes: { 2: 2 } });
    expect(end.state.total).toBeUndefined();
    expect(divergenceOf(end)).toBeUndefined();
  });

  it("takes a step's fallback where the port gives up", async () => {
    const next = (state) =>
      pollWorkflow.next(state).map((step: any) => ({
        ...step,
        fallback: ({ kind }) =>
          kind === 'unavailable' ? [{ type: 'poll.voted', data: { voter: step.request.voter, vote: 0 } }] : undefined,
      }));
    const workflow = { ...pollWorkflow, next };
    const end = await run(
      votePort(({ voter }) => (voter === 3 ? Promise.reject(new Error('down')) : voter)),
      poll,
      workflow,
    );
    expect([end.status, end.state.total]).toEqual(['completed', 3]);
    expect(divergenceOf(end, workflow)).toBeUndefined();
  });

  it("waits where a step is a person's", async () => {
    expect((await run(votePort(), { ...poll, signed: true } as any)).status).toBe('waiting');
  });

  const boom = () => {
    throw new Error('boom');
  };
  it.each([
    ['next', { next: boom }, 'boom'],
    ['evolve', { evolve: boom }, 'boom'],
    [
      'a request',
      {
        next: () => [Object.defineProperty({ key: 'k', stage: 'voting', decide: () => [] }, 'request', { get: boom })],
      },
      'boom',
    ],
    [
      'a step that writes nothing',
      { next: () => [{ key: 'k', stage: 'voting', decide: () => [] }] },
      'step k wrote no event',
    ],
    [
      'a number that JSON lacks',
      { next: () => [{ key: 'k', stage: 'voting', decide: () => [{ type: 'x', data: NaN }] }] },
      'NaN has no JSON form',
    ],
  ])('turns a fault in %s into a failed deliberation', async (_name, fault, cause) => {
    const workflow = { ...pollWorkflow, ...fault };
    const end = await run(votePort(), poll, workflow);
    expect(end.failure?.cause).toBe(cause);
    expect(divergenceOf(end, workflow)).toBeUndefined();
  });
});

describe('deriving a history again', () => {
  it('names the event and the field that were edited', async () => {
    const end = await run();
    const events = end.events.map((event) => (event.type === 'poll.counted' ? withData(event, { total: 7 }) : event));
    expect(divergenceOf({ ...end, events })).toEqual({
      sequence: 8,
      difference: 'poll.counted: total is recorded as 7, but derives as 6',
    });
  });

  it('notices an edited request', async () => {
    const end = await run();
    const effect: any = end.events[1].data;
    const events = end.events.with(
      1,
      withData(end.events[1], { ...effect, request: { ...effect.request, question: 'how?' } }),
    );
    expect(divergenceOf({ ...end, events })?.difference).toMatch(/request.question is recorded as "how\?"/);
  });

  it('notices an event that no step wrote', async () => {
    const end = await run();
    const events = [...end.events, { ...end.events.at(-1), sequence: 9, key: null }];
    expect(divergenceOf({ ...end, events })?.sequence).toBe(9);
  });

  it('notices rules that changed without a new version', async () => {
    const changed = { ...pollWorkflow, start: (input) => pollWorkflow.start(input, { settings: { weight: 2 } }) };
    expect(divergenceOf(await run(), changed)?.sequence).toBe(8);
  });
});
