import { attachFault, ErasedError } from '#engine';
import { CURRENT_NOTICE } from '#event-log';
import { publishCurrent } from '#platform/bus/current-topic';
import { newPoll, twoReplicas } from './log-contract';
import { votePort } from './poll-workflow';

/** Purposes, and each case's one current result, whichever database is under them. */
export function currentResultContract(environment: () => Promise<NodeJS.ProcessEnv>): void {
  describe('the current result', () => {
    const replicas = twoReplicas(environment);
    const serve = (poll, options?) => replicas.one.platform.deliberations.deliberate('poll', poll, options);
    const shown = async (caseId: string) => {
      const { deliberations } = replicas.two.platform;
      return deliberations.result(await deliberations.resolve(caseId));
    };
    const accept = async (poll, options?) => {
      replicas.one.delivers = false;
      return (await replicas.one.platform.deliberations.submit('poll', poll, options)).id;
    };
    const finish = async (id: string) => {
      for (const stage of ['voting', 'counting']) await replicas.two.platform.work(id, stage);
    };
    const takeNotices = () =>
      Object.values(replicas).flatMap(({ published }) =>
        published.splice(0).filter(({ topic }) => topic === CURRENT_NOTICE),
      );

    let topic: { key: unknown; value: any }[];
    const bus = {
      publish: async (messages) =>
        void topic.push(...messages.map(({ key, value }) => ({ key, value: value && JSON.parse(value) }))),
    };
    const relay = () => publishCurrent(replicas.one.platform, bus, takeNotices());
    beforeEach(() => {
      topic = [];
      replicas.two.delivers = false;
      takeNotices();
    });

    it('is untouched by an evaluation, which publishes nothing and is listed only when asked for', async () => {
      const { deliberations, audit } = replicas.one.platform;
      const poll = newPoll();
      const served = await serve(poll);
      takeNotices();
      const trial = await serve(poll, { purpose: 'evaluation', options: { weight: 2 } });

      expect(trial).toMatchObject({ total: 12, purpose: 'evaluation' });
      expect(replicas.one.published.map(({ topic }) => topic)).toEqual(['wake.voting', 'wake.counting']);
      expect(await shown(poll.caseId)).toEqual(served);
      const purposes = async (query) =>
        (await deliberations.list({ caseId: poll.caseId, ...query })).rows.map(({ purpose }) => purpose);
      expect(await purposes({ includeForks: true })).toEqual(['served']);
      expect(await purposes({ includeEvaluations: true })).toEqual(['evaluation', 'served']);
      expect((await audit.erase({ caseId: poll.caseId }, 'officer')).deliberationIds).toHaveLength(2);
    });

    it('lends an evaluation what was served, without making it current again', async () => {
      const poll = newPoll();
      const first = await serve(poll);
      const second = await serve({ ...poll, voters: 2 });
      const port = replicas.one.vote(votePort());
      expect((await serve(poll, { purpose: 'evaluation' })).deliberationId).toBe(first.deliberationId);
      expect([port.calls, await shown(poll.caseId)]).toEqual([[], second]);
    });

    it('is never an evaluation, even of a case that was not served', async () => {
      const poll = newPoll();
      const trial = await serve(poll, { purpose: 'evaluation' });
      await expect(shown(poll.caseId)).rejects.toThrow('no deliberation or case');
      expect((await serve(poll)).deliberationId).not.toBe(trial.deliberationId);
    });

    it('is that of the input accepted last, whichever finishes last', async () => {
      const poll = newPoll({ voters: 1 });
      const [first, second, third] = [
        await accept(poll),
        await accept({ ...poll, voters: 2 }),
        await accept({ ...poll, voters: 3 }),
      ];
      await finish(first);
      await relay();
      expect(await shown(poll.caseId)).toMatchObject({ deliberationId: third, status: 'running' });
      await finish(third);
      await finish(second);
      await relay();

      expect(topic.map(({ value }) => [value.total, value.revision, value.trigger])).toEqual([
        [1, 1, 'submission'],
        [6, 2, 'submission'],
      ]);
      expect(await shown(poll.caseId)).toMatchObject({ deliberationId: third, revision: 2 });
      const { deliberations, workflows } = replicas.one.platform;
      const rows = async (current) => (await deliberations.list({ caseId: poll.caseId, current })).rows;
      expect(await rows(true)).toMatchObject([{ deliberationId: third, revision: 2 }]);
      expect(await rows(false)).toMatchObject([{ supersededBy: third }, { supersededBy: third }]);
      expect(workflows.reportOf(await deliberations.view(second)).sections[0]?.blocks[0]).toMatchObject({
        text: expect.stringContaining('Superseded'),
        deliberationId: third,
      });
    });

    it('goes back to an earlier version that is sent again, under a new revision and at no cost', async () => {
      const poll = newPoll();
      const port = replicas.one.vote(votePort());
      for (const version of [poll, poll, { ...poll, voters: 1 }, poll, poll]) {
        await serve(version, { trigger: 'request' });
        await relay();
      }
      expect(topic.map(({ value }) => [value.total, value.revision])).toEqual([
        [6, 1],
        [1, 2],
        [6, 3],
      ]);
      expect(new Set(topic.map(({ key }) => key)).size).toBe(1);
      expect(topic.at(-1)?.value).toEqual({ ...(await shown(poll.caseId)), trigger: 'request' });
      expect(port.calls).toHaveLength(4);
    });

    it('stays with a version that is sent again while a later one runs, or while it runs itself', async () => {
      const poll = newPoll();
      const first = (await serve(poll)).deliberationId;
      const second = await accept({ ...poll, voters: 1 });
      await accept(poll);
      await finish(second);
      expect(await shown(poll.caseId)).toMatchObject({ deliberationId: first, revision: 2 });

      const third = await accept({ ...poll, voters: 2 });
      await finish(await accept({ ...poll, voters: 4 }));
      await accept({ ...poll, voters: 2 });
      await finish(third);
      expect(await shown(poll.caseId)).toMatchObject({ deliberationId: third, revision: 4 });
    });

    it('is not displaced by a look back, nor by an input that its source took in earlier', async () => {
      const poll = newPoll();
      const lookBack = await serve({ ...poll, question: 'Was it so?' });
      expect(lookBack.revision).toBe(1);
      const present = await serve(poll);
      const source = (await serve(newPoll())).deliberationId;
      const late = await serve({ ...poll, voters: 1 }, { source, acceptedAt: new Date(Date.now() - 60_000) });
      await serve({ ...poll, question: 'Was it so?' });
      await serve({ ...poll, question: 'Was it ever?' });
      expect([late.supersededBy, await shown(poll.caseId)]).toEqual([present.deliberationId, present]);
    });

    it('keeps a correction current when a replica that fell behind hands in the earlier version', async () => {
      const poll = newPoll();
      const sent = (secondsAgo: number) => ({ acceptedAt: new Date(Date.now() - 1000 * secondsAgo) });
      await serve(poll, sent(30));
      const corrected = await serve({ ...poll, voters: 1 }, sent(10));
      await serve(poll, sent(20));
      await serve({ ...poll, voters: 4 }, sent(15));
      expect(await shown(poll.caseId)).toEqual(corrected);
      expect(await serve(poll, sent(5))).toMatchObject({ revision: 3 });
    });

    it("follows one source's order, whatever its clock says", async () => {
      const poll = newPoll();
      const source = (await serve(newPoll())).deliberationId;
      await serve(poll, { source, acceptedAt: new Date() });
      await serve({ ...poll, voters: 1 }, { source, acceptedAt: new Date(0) });
      expect(await shown(poll.caseId)).toMatchObject({ total: 1, revision: 2 });
    });

    it('stands when a replica that lost its claim acts late for a step that its source has recorded', async () => {
      const { deliberations } = replicas.one.platform;
      const poll = newPoll();
      const source = (await serve(newPoll())).deliberationId!;
      const late = { source, sourceKey: (await deliberations.events(source)).find(({ key }) => key)!.key! };
      await serve(poll, { source, sourceKey: 'sitting/1' });
      const last = await serve({ ...poll, voters: 1 }, { source, sourceKey: 'sitting/2' });

      await serve(poll, late);
      await serve({ ...poll, voters: 2 }, late);
      await deliberations.withdraw(last.deliberationId!, { by: source, sourceKey: late.sourceKey });
      expect(await shown(poll.caseId)).toMatchObject({ deliberationId: last.deliberationId, revision: 2 });
    });

    it('is the failure of the last input, until its retry finishes', async () => {
      const poll = newPoll();
      await serve(poll);
      replicas.one.vote(votePort(() => Promise.reject(new Error('no key'))));
      await serve({ ...poll, voters: 1 });
      await relay();
      replicas.one.vote(votePort());
      await serve({ ...poll, voters: 1 });
      await relay();
      expect(topic.map(({ value }) => [value.status, value.error, value.revision])).toEqual([
        ['failed', 'vote/1: no key', 2],
        ['completed', undefined, 3],
      ]);
    });

    it('can be withdrawn, with whatever is still running, until a later input has one', async () => {
      const { deliberations } = replicas.one.platform;
      const poll = newPoll();
      const by = (await serve(newPoll())).deliberationId!;
      takeNotices();
      const first = (await serve(poll)).deliberationId!;
      const running = await accept({ ...poll, voters: 1 });
      await deliberations.withdraw(first, { by });
      await deliberations.withdraw(first, { by });
      await finish(running);
      await relay();

      expect(topic.map(({ value }) => value)).toEqual([null]);
      expect(await deliberations.result(running)).toMatchObject({ withdrawn: true, supersededBy: by });
      await expect(shown(poll.caseId)).rejects.toThrow('withdrawn');
      expect(await serve(poll)).toMatchObject({ deliberationId: first, revision: 3 });
    });

    it('is one for each of two patients who share a case id, and an erasure ends only hers', async () => {
      const poll = newPoll();
      await serve({ ...poll, voters: 1 });
      const hers = await serve({ ...poll, patientId: 'her' });
      const his = await serve({ ...poll, patientId: 'him' });
      await relay();
      const herKey = topic.find(({ value }) => value.deliberationId === hers.deliberationId)?.key;
      expect([hers.revision, his.revision, topic.length]).toEqual([2, 1, 2]);

      await replicas.one.platform.audit.erase({ patientId: 'her' }, 'officer');
      await relay();
      expect(topic.slice(2)).toEqual([{ key: herKey, value: null }]);
      expect(await shown(poll.caseId)).toEqual(his);
    });

    it('is one for a first version that names nobody and one that does, though they race', async () => {
      const poll = newPoll();
      const ids = await Promise.all([accept({ ...poll, patientId: undefined }), accept({ ...poll, patientId: 'her' })]);
      for (const id of ids) await finish(id);
      const { rows } = await replicas.one.platform.deliberations.list({ caseId: poll.caseId });
      expect(rows.filter(({ revision }) => revision)).toHaveLength(1);
    });

    it.each([
      ['a newer result', (poll) => serve({ ...poll, voters: 1 }), expect.objectContaining({ revision: 2 })],
      ['a tombstone', ({ caseId }) => replicas.two.platform.audit.erase({ caseId }, 'officer'), null],
    ])('ends the topic with %s that overtook a slow relay', async (_, overtake, last) => {
      const poll = newPoll();
      await serve(poll);
      let isOvertaken = false;
      const slowBus = {
        async publish(messages) {
          if (!isOvertaken) await overtake(poll).then(relay);
          isOvertaken = true;
          await bus.publish(messages);
        },
      };
      await publishCurrent(replicas.one.platform, slowBus, takeNotices());
      expect(topic.map(({ value }) => value)).toEqual([last, expect.objectContaining({ revision: 1 }), last]);
    });

    it('ends the topic with a tombstone, though a relay that it overtook was killed before looking again', async () => {
      const poll = newPoll();
      const { deliberationId } = await serve(poll);
      const { outbox } = await replicas.two.platform.log();
      const dyingBus = {
        async publish(messages) {
          await replicas.two.platform.audit.erase({ caseId: poll.caseId }, 'officer');
          const notices = takeNotices();
          await publishCurrent(replicas.two.platform, bus, notices);
          await outbox.delete(notices.map(({ id }) => id));
          await bus.publish(messages);
          throw new Error('killed');
        },
      };
      await expect(publishCurrent(replicas.one.platform, dyingBus, takeNotices())).rejects.toThrow('killed');

      const left = await outbox.takeOverdue(0, 10_000);
      const notices = left.filter(({ streamId, topic }) => streamId === deliberationId && topic === CURRENT_NOTICE);
      await publishCurrent(replicas.two.platform, bus, notices);
      expect(topic.map(({ value }) => value?.revision)).toEqual([undefined, 1, undefined]);
    });

    it('is written with its notice, so a crash after the append loses neither', async () => {
      const poll = newPoll({ voters: 1 });
      const id = await accept(poll);
      await replicas.two.platform.work(id, 'voting');
      const detach = attachFault('append.after', () => Promise.reject(new Error('crash')));
      await expect(replicas.two.platform.work(id, 'counting').finally(detach)).rejects.toThrow('crash');

      const left = await (await replicas.one.platform.log()).outbox.takeOverdue(0, 10_000);
      const notices = left.filter(({ streamId, topic }) => streamId === id && topic === CURRENT_NOTICE);
      await publishCurrent(replicas.one.platform, bus, notices);
      expect(topic).toMatchObject([{ value: { caseId: poll.caseId, total: 1, revision: 1 } }]);
    });

    it('keeps its key and goes on counting when an erased case is sent anew, but not for its erased source', async () => {
      const poll = newPoll();
      const source = (await serve(poll)).deliberationId;
      await relay();
      await replicas.one.platform.audit.erase({ caseId: poll.caseId }, 'officer');
      await relay();
      await expect(serve(poll, { source })).rejects.toThrow(ErasedError);
      await serve(poll);
      await relay();
      expect(topic.map(({ value }) => value?.revision)).toEqual([1, undefined, 3]);
      expect(new Set(topic.map(({ key }) => key)).size).toBe(1);
    });
  });
}
