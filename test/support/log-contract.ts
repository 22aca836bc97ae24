import { ErasedError } from '#engine';
import { LIST_SORTS } from '#event-log';
import { openPollPlatform, type PollPlatform } from './poll-platform';
import { votePort } from './poll-workflow';
import { eventually } from './stack';

let count = 0;
export const newPoll = (fields = {}) => ({
  caseId: `case-${++count}`,
  question: `question ${count}`,
  voters: 3,
  ...fields,
});

/** Two platforms on one log, open for the tests of the enclosing block. */
export function twoReplicas(environment: () => Promise<NodeJS.ProcessEnv>): { one: PollPlatform; two: PollPlatform } {
  const replicas = {} as { one: PollPlatform; two: PollPlatform };
  beforeAll(async () => {
    const env = await environment();
    replicas.one = await openPollPlatform(env);
    replicas.two = await openPollPlatform(env);
  });
  afterAll(async () => {
    await replicas.two.platform.close();
    await replicas.one.platform.close();
  });
  beforeEach(() => {
    replicas.one.delivers = true;
    replicas.one.vote(votePort());
  });
  return replicas;
}

/** What the log promises, whichever database is under it. */
export function logContract(environment: () => Promise<NodeJS.ProcessEnv>): void {
  describe('the log', () => {
    const replicas = twoReplicas(environment);
    let one: PollPlatform;
    let two: PollPlatform;
    beforeAll(() => void ({ one, two } = replicas));

    it('makes one deliberation of a case, however many send it at once', async () => {
      const poll = newPoll();
      const port = two.vote(one.vote(votePort()));
      const results = await Promise.all(
        [one, two, one, two].map(({ platform }) => platform.deliberations.deliberate('poll', poll)),
      );
      expect(new Set(results.map(({ deliberationId }) => deliberationId)).size).toBe(1);
      expect(results.map(({ total }) => total)).toEqual([6, 6, 6, 6]);
      expect(port.calls).toHaveLength(3);
    });

    it('makes a new one when a pin changes, and a case id means the one last sent', async () => {
      const { deliberations } = one.platform;
      const poll = newPoll();
      const light = await deliberations.deliberate('poll', poll);
      const heavy = await deliberations.deliberate('poll', poll, { options: { weight: 2 } });
      expect([heavy.total, await deliberations.resolve(poll.caseId)]).toEqual([12, heavy.deliberationId]);
      await deliberations.deliberate('poll', poll);
      expect(await deliberations.resolve(poll.caseId)).toBe(light.deliberationId);
      expect(await deliberations.resolve(heavy.deliberationId!.slice(0, 10))).toBe(heavy.deliberationId);
    });

    it('gives back any text exactly', async () => {
      const question = 'nul \0, line\n, lone \ud800, \\u0000, "quotes", 😀; DROP TABLE events';
      const { deliberationId } = await one.platform.deliberations.deliberate('poll', newPoll({ question }));
      expect((await two.platform.deliberations.view<any>(deliberationId!)).state.poll.question).toBe(question);
      expect((await two.platform.audit.verify({ ids: [deliberationId!] })).ok).toBe(true);
    });

    it('pays once when replicas are woken together, late, and out of order', async () => {
      one.delivers = false;
      const port = two.vote(
        one.vote(votePort(({ voter }) => new Promise((resolve) => setTimeout(resolve, 30, voter)))),
      );
      const { id } = await one.platform.deliberations.submit('poll', newPoll());
      for (const stage of ['counting', 'voting', 'counting', 'voting'])
        await Promise.all([one, two].map(({ platform }) => platform.work(id, stage)));
      expect(await one.platform.deliberations.awaitResult(id)).toMatchObject({ status: 'completed', total: 6 });
      expect(port.calls).toHaveLength(3);
    });

    it('folds in an append that overtook it, without repeating the effect', async () => {
      const { deliberations } = one.platform;
      const poll = newPoll({ voters: 1 });
      const review = { type: 'deliberation.reviewed', data: { decision: 'agree', note: '', reviewer: 'auditor' } };
      const port = one.vote(
        votePort(
          async () => (await two.platform.deliberations.record(await deliberations.resolve(poll.caseId), [review]), 4),
        ),
      );
      const { deliberationId, total } = await deliberations.deliberate('poll', poll);
      expect([total, port.calls.length]).toEqual([4, 1]);
      expect((await deliberations.events(deliberationId!))[1]?.type).toBe('deliberation.reviewed');
    });

    it('goes on from the failed step', async () => {
      const { deliberations } = one.platform;
      const poll = newPoll();
      one.vote(votePort(({ voter }) => (voter === 2 ? Promise.reject(new Error('no key')) : voter)));
      expect(await deliberations.deliberate('poll', poll)).toMatchObject({ status: 'failed', error: 'vote/2: no key' });
      const port = one.vote(votePort());
      expect(await deliberations.deliberate('poll', poll)).toMatchObject({ status: 'completed', total: 6 });
      expect(port.calls.map(({ voter }) => voter)).toEqual([2]);
    });

    it('waits for a person, and refuses an unusable answer without recording it', async () => {
      const { deliberations } = one.platform;
      const { deliberationId: id = '', status } = await deliberations.deliberate('poll', newPoll({ signed: true }));
      expect([status, (await deliberations.view(id)).waitingOn[0]?.step]).toEqual(['waiting', 'sign']);
      await expect(deliberations.answer(id, 'sign', 7)).rejects.toThrow('a signature is text');
      await two.platform.deliberations.answer(id, 'sign', 'me');
      expect((await deliberations.result(id)).status).toBe('completed');
      await expect(deliberations.answer(id, 'sign', 'again')).rejects.toThrow('not waiting');
    });

    it('wakes work whose message was lost, and then waits twice as long', async () => {
      const log = await one.platform.log();
      one.delivers = false;
      const { id } = await one.platform.deliberations.submit('poll', newPoll());
      const sweep = () => log.sweep({ quietMs: 60_000, ids: [id] });
      const age = (seconds: number) =>
        log.dataSource.query(`UPDATE streams SET quiet_since = now() - interval '${seconds} s' WHERE id = $1`, [id]);
      expect(await sweep()).toBe(0);
      await age(61);
      expect(await sweep()).toBe(1);
      await age(61);
      expect(await sweep()).toBe(0);
      one.delivers = true;
      await age(121);
      expect(await sweep()).toBe(1);
      expect((await one.platform.deliberations.awaitResult(id)).total).toBe(6);
    });

    it('does not wake work that is claimed', async () => {
      let answer: ((vote: number) => void) | undefined;
      one.vote(votePort(() => new Promise((resolve) => (answer = resolve))));
      const { id } = await one.platform.deliberations.submit('poll', newPoll({ voters: 1 }));
      await eventually('the vote to be asked for', () => answer, { everyMs: 10 });
      expect(await (await two.platform.log()).sweep({ quietMs: 0, ids: [id] })).toBe(0);
      answer?.(1);
      await one.platform.deliberations.awaitResult(id);
    });

    it('keeps each published event in the outbox until it is deleted, for any relay to take', async () => {
      const { deliberationId } = await one.platform.deliberations.deliberate('poll', newPoll({ voters: 1 }));
      const { outbox } = await two.platform.log();
      const take = async (age: number) =>
        (await outbox.takeOverdue(age, 10_000)).filter(({ streamId }) => streamId === deliberationId);
      expect(await take(60_000)).toEqual([]);
      const taken = await take(0);
      const announced = one.published.filter(({ streamId }) => streamId === deliberationId);
      const events = (messages) => messages.filter(({ payload }) => payload !== null);
      expect([events(taken), new Set(taken)]).toEqual([events(announced), new Set(announced)]);
      expect(announced.map(({ topic, due }) => [topic, due])).toEqual([
        ['poll.opened', ['voting']],
        ['poll.voted', ['counting']],
        ['poll.counted', []],
        ['current', []],
      ]);
      await outbox.delete(taken.map(({ id }) => id));
      expect(await take(0)).toEqual([]);
    });

    it('lists by filter, newest first, a page at a time', async () => {
      const { deliberations } = one.platform;
      for (const voters of [1, 2, 3, 4])
        await deliberations.deliberate('poll', newPoll({ voters, patientId: 'paged' }));
      const query = { patientId: 'paged', minRisk: 0.02, limit: 2 };
      const first = await deliberations.list(query);
      const second = await deliberations.list({ ...query, cursor: first.nextCursor });
      expect([first, second].map(({ rows }) => rows.map(({ risk }) => risk))).toEqual([[0.1, 0.06], [0.03]]);
      expect([second.nextCursor, first.rows[0]?.tokens]).toEqual([undefined, { prompt: 40, completion: 4 }]);
    });

    it('lists in each order, with what has no risk last, and counts what the pages hold', async () => {
      const { deliberations } = one.platform;
      const patientId = 'sorted';
      const ids: string[] = [];
      for (const voters of [2, 1, 1, 2, 3, 1, 2]) {
        const { deliberationId = '' } = await deliberations.deliberate('poll', newPoll({ voters, patientId }));
        ids.push(deliberationId);
      }
      const { dataSource } = await one.platform.log();
      const setRisk = (risk: number | null): Promise<unknown> =>
        dataSource.query('UPDATE streams SET risk = $1 WHERE id = ANY($2)', [risk, [ids[1], ids[5]]]);
      await setRisk(null);
      const orders = {
        newest: [6, 5, 4, 3, 2, 1, 0],
        oldest: [0, 1, 2, 3, 4, 5, 6],
        highestRisk: [4, 6, 3, 0, 2, 5, 1],
        lowestRisk: [2, 0, 3, 6, 4, 1, 5],
      };
      for (const sort of LIST_SORTS) {
        for (const limit of [1, 2, 5, 7]) {
          const listed: number[] = [];
          let cursor: string | undefined;
          do {
            const page = await deliberations.list({ patientId, sort, limit, cursor });
            listed.push(...page.rows.map(({ deliberationId }) => ids.indexOf(deliberationId)));
            cursor = page.nextCursor;
          } while (cursor);
          expect([sort, limit, listed]).toEqual([sort, limit, orders[sort]]);
        }
      }
      expect([
        await deliberations.count({ patientId }),
        await deliberations.count({ patientId, minRisk: 0.02 }),
      ]).toEqual([7, 4]);
      await setRisk(0.01);
    });

    it('forks with recorded answers, pays only for what changed, and publishes only wakes', async () => {
      const { deliberations, audit } = one.platform;
      const poll = newPoll();
      const { deliberationId: parent = '' } = await deliberations.deliberate('poll', poll);
      const port = one.vote(votePort());
      const fork = async (set: string[]) => deliberations.awaitResult((await audit.fork(parent, { set }, 'test')).id);

      expect(await fork([])).toMatchObject({ total: 6, forkOf: parent, tokens: { prompt: 0 } });
      expect((await fork(['weight=3'])).total).toBe(18);
      expect(port.calls).toEqual([]);
      const { deliberationId: wider = '', total } = await fork(['voters=4']);
      expect([total, port.calls.map(({ voter }) => voter)]).toEqual([10, [4]]);

      expect(await audit.diff(parent, wider, 'test')).toMatchObject({
        input: [{ path: 'voters', before: 3, after: 4 }],
        result: [{ path: 'total', before: 6, after: 10 }],
        steps: { changed: ['vote/4'] },
      });
      expect(await deliberations.resolve(poll.caseId)).toBe(parent);
      expect(one.published.filter(({ streamId }) => streamId === wider).map(({ topic }) => topic)).toEqual([
        'wake.voting',
        'wake.counting',
      ]);
      await expect(fork(['llm.url=http://127.0.0.1:1/v1'])).rejects.toThrow('a fork can change');
    });

    it("erases all of a patient's cases and forks, unless one is held, and stays verifiable", async () => {
      const { deliberations, audit } = one.platform;
      const polls = [1, 2].map(() => newPoll({ patientId: 'p-secret', question: 'a secret' }));
      const sentAt = new Date();
      const [first] = await Promise.all(polls.map((poll) => deliberations.deliberate('poll', poll)));
      const id = first?.deliberationId ?? '';
      await deliberations.awaitResult((await audit.fork(id, { set: ['weight=2'] }, 'test')).id);

      await audit.hold(polls[1]!.caseId, {}, 'counsel');
      await expect(audit.erase({ patientId: 'p-secret' }, 'officer')).rejects.toThrow('legal hold');
      expect((await deliberations.result(id)).status).toBe('completed');
      await audit.hold(polls[1]!.caseId, { release: true }, 'counsel');
      const { deliberationIds } = await audit.erase({ patientId: 'p-secret' }, 'officer');

      const { dataSource } = await one.platform.log();
      for (const { tablename } of await dataSource.query(
        `SELECT tablename FROM pg_tables WHERE schemaname = 'public'`,
      )) {
        expect(await dataSource.query(`SELECT * FROM ${tablename} t WHERE t::text LIKE '%secret%'`)).toEqual([]);
      }
      expect(await audit.verify({ ids: deliberationIds })).toMatchObject({
        ok: true,
        erased: 3,
        derived: 0,
        notCheckpointed: 0,
      });
      await expect(audit.review(id, { decision: 'agree', note: 'a secret', reviewer: 'r' })).rejects.toThrow(
        ErasedError,
      );
      await expect(deliberations.submit('poll', polls[0], { sentAt })).rejects.toThrow(ErasedError);
      expect((await audit.accesses({ deliberationId: id })).rows[0]).toMatchObject({
        actor: 'officer',
        action: 'erase',
      });
    });

    it("spares another patient's case of the same id, and never takes an erased id for a prefix", async () => {
      const { deliberations, audit } = one.platform;
      const bystander = (await deliberations.deliberate('poll', newPoll())).deliberationId ?? '';
      const caseId = bystander.slice(0, 6);
      for (const patientId of ['first', 'second'])
        await deliberations.deliberate('poll', newPoll({ caseId, patientId }));
      expect((await audit.erase({ patientId: 'second' }, 'officer')).deliberationIds).toHaveLength(1);
      expect((await deliberations.list({ caseId })).rows).toMatchObject([{ patientId: 'first' }]);
      await audit.erase({ caseId }, 'officer');
      await expect(deliberations.resolve(caseId)).rejects.toThrow('was erased');
    });

    it('calls off an effect that is still waiting when its case is erased', async () => {
      const poll = newPoll({ voters: 1 });
      let signal: AbortSignal | undefined;
      one.vote({
        perform: (_request, context) =>
          new Promise((_resolve, reject) => (signal = context.signal).addEventListener('abort', reject)),
      });
      await one.platform.deliberations.submit('poll', poll);
      await eventually('the call', () => signal, { everyMs: 10 });
      await two.platform.audit.erase({ caseId: poll.caseId }, 'officer');
      expect(await eventually('the call to be cancelled', () => signal?.aborted, { limitMs: 60_000 })).toBe(true);
    });

    it('drops an answer that comes after the erasure', async () => {
      const poll = newPoll({ voters: 1 });
      one.delivers = false;
      one.vote(votePort(async () => (await two.platform.audit.erase({ caseId: poll.caseId }, 'officer'), 1)));
      const { id } = await one.platform.deliberations.submit('poll', poll);
      await one.platform.work(id, 'voting');
      expect((await one.platform.deliberations.events(id)).map(({ type }) => type)).toEqual([
        'poll.opened',
        'deliberation.erased',
      ]);
    });
  });
}
