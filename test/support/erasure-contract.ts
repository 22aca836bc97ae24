import { attachFault, ErasedError, type FaultPoint } from '#engine';
import { newPoll, twoReplicas } from './log-contract';
import { eventually } from './stack';
import { payloadsHolding } from './stored-payloads';

const from = (authority: string, ...values: string[]) => ({
  patientId: values[0],
  patientIdentifiers: values.map((value) => ({ value, authority })),
});

/** Whom an erasure and a hold reach, and how they meet writes, whichever database is under them. */
export function erasureContract(environment: () => Promise<NodeJS.ProcessEnv>): void {
  describe('erasure', () => {
    const replicas = twoReplicas(environment);
    const serve = async (poll, options?) =>
      (await replicas.one.platform.deliberations.deliberate('poll', poll, options)).deliberationId!;
    const erase = (target) => replicas.two.platform.audit.erase(target, 'officer');
    const plan = async (target) => (await replicas.two.platform.audit.planErasure(target, 'officer')).deliberationIds;
    const hold = (target, release = false) => replicas.two.platform.audit.hold(target, { release }, 'counsel');
    const sql = async (statement: string, values?: unknown[]) =>
      (await replicas.one.platform.log()).dataSource.query(statement, values);

    it('reaches a stream that learnt its patient later, and what was opened from it before', async () => {
      const { deliberations, audit } = replicas.one.platform;
      const poll = newPoll({ signed: true });
      const id = await serve(poll);
      const opened = await serve(newPoll(), { source: id });
      await deliberations.answer(id, 'sign', 'for late');

      expect((await deliberations.list({ caseId: poll.caseId })).rows).toMatchObject([{ patientId: 'late' }]);
      expect((await audit.verify({ ids: [id] })).ok).toBe(true);
      expect(await erase({ patientId: 'late' })).toMatchObject({
        patient: { identifiers: ['late'] },
        deliberationIds: [id, opened],
      });
    });

    it('follows merges from either id, and a hold under the old id stands for the new', async () => {
      const before = await serve(newPoll(from('H', 'old')));
      await hold({ patientId: 'old' });
      const after = await serve(newPoll(from('H', 'new')));
      expect(await plan({ patientId: 'new' })).toEqual([after]);

      const merged = await serve(newPoll(from('H', 'new', 'old')));
      await expect(erase({ deliberationId: after })).rejects.toThrow('patient H|old is under a legal hold');
      expect(await hold({ patientId: 'new' }, true)).toBe(true);
      for (const patientId of ['old', 'new']) expect(await plan({ patientId })).toEqual([before, after, merged]);
    });

    it('refuses a patient id that two authorities have given out, and takes it with the authority', async () => {
      const [north, south] = [await serve(newPoll(from('NORTH', '77'))), await serve(newPoll(from('SOUTH', '77')))];
      for (const refused of [erase, hold])
        await expect(refused({ patientId: '77' })).rejects.toThrow(/2 patients: 'NORTH\|77'.* and 'SOUTH\|77'/);
      expect((await erase({ patientId: 'NORTH|77' })).deliberationIds).toEqual([north]);
      expect(await plan({ patientId: '77' })).toEqual([south]);
    });

    it("refuses a case id that two patients share, and spares the other's records, hold and messages", async () => {
      const { deliberations, audit } = replicas.one.platform;
      const [hers, his] = ['ann', 'bob'].map((patientId) => newPoll({ caseId: 'bed-4', patientId }));
      const sentAt = new Date(Date.now() - 1000);
      const [herId, hisId] = [await serve(hers), await serve(his)];
      const fork = (await audit.fork(herId, {}, 'test')).id;
      await expect(erase({ caseId: 'bed-4' })).rejects.toThrow(/'\|ann'.* and '\|bob'/);

      await hold({ deliberationId: hisId });
      expect((await erase({ deliberationId: herId })).deliberationIds).toEqual([herId, fork]);
      await expect(erase({ caseId: 'bed-4' })).rejects.toThrow('legal hold');
      await expect(deliberations.submit('poll', hers, { sentAt })).rejects.toThrow(ErasedError);
      expect((await deliberations.submit('poll', his, { sentAt })).id).toBe(hisId);
    });

    it("drops an erased patient's earlier message for a case that the log never had", async () => {
      const sentAt = new Date(Date.now() - 1000);
      await serve(newPoll({ patientId: 'gone' }));
      await erase({ patientId: 'gone' });
      await expect(serve(newPoll({ patientId: 'gone' }), { sentAt })).rejects.toThrow(ErasedError);
    });

    it('takes a returning patient after the clock was set back, and still no message from before', async () => {
      const poll = newPoll();
      await serve(poll);
      await erase({ caseId: poll.caseId });
      // As if the erasure had been made an hour from now.
      await sql(`INSERT INTO erasures SELECT case_digest, time + '1 hour' FROM erasures ORDER BY time DESC LIMIT 1`);
      await expect(serve(poll, { sentAt: new Date(Date.now() + 3_000_000) })).rejects.toThrow(ErasedError);
      const source = await serve(poll, { sentAt: new Date(Date.now() + 1) });
      expect(await plan({ caseId: poll.caseId })).toEqual([source]);
      expect(await serve({ ...poll, voters: 1 }, { source })).not.toBe(source);
    });

    describe.each(['erasure.scoped', 'erasure.deleted', 'erasure.committed'] as const)('at %s', (point) => {
      /** Holds a write just before its statement, and lets it go when the erasure has come to `point`. */
      async function race(write: () => Promise<unknown>, target: object): Promise<unknown> {
        replicas.one.delivers = false;
        let letGo: (() => void) | undefined;
        const detachWrite = attachFault('append.before', () => new Promise((resolve) => (letGo = resolve)));
        const outcome = write().catch((error) => error);
        await eventually('the write', () => letGo, { everyMs: 1 }).finally(detachWrite);
        const detach = attachFault(point, async () => {
          letGo?.();
          await (point === 'erasure.committed' ? outcome : writeIsWaiting());
        });
        await erase(target).finally(detach);
        return outcome;
      }

      async function writeIsWaiting(): Promise<unknown> {
        // There the one connection is the erasure's until it commits.
        if ((await replicas.one.platform.log()).isEmbedded) return undefined;
        const waiting = async () => (await sql('SELECT FROM pg_locks WHERE NOT granted')).length > 0;
        return eventually('the write to wait for the erasure', waiting, { everyMs: 1 });
      }

      it.each([
        ['a fork', (id) => replicas.one.platform.audit.fork(id, { set: ['weight=2'] }, 'test')],
        ["a source's deliberation", (source, poll) => serve({ ...poll, voters: 1 }, { source })],
        ['an earlier message', (_, poll) => serve({ ...poll, voters: 1 }, { sentAt: new Date(Date.now() - 1000) })],
        ['an answer', (id, poll) => replicas.one.platform.deliberations.answer(id, 'sign', poll.question)],
      ])('refuses %s that was already on its way', async (_, write) => {
        const poll = newPoll({ signed: true, question: crypto.randomUUID() });
        const id = await serve(poll);
        expect(await race(() => write(id, poll), { caseId: poll.caseId })).toBeInstanceOf(ErasedError);
        expect(await payloadsHolding(sql, poll.question)).toEqual([]);
      });

      it('takes a case that is sent again meanwhile as one that came afterwards', async () => {
        const { deliberations } = replicas.one.platform;
        const poll = newPoll();
        const id = await serve(poll);
        expect(await race(() => deliberations.submit('poll', poll), { caseId: poll.caseId })).toMatchObject({
          created: true,
        });
        expect((await deliberations.result(id)).status).toBe('erased');
      });
    });

    it.each<[FaultPoint, string, number]>([
      ['erasure.deleted', 'completed', 0],
      ['erasure.committed', 'erased', 1],
    ])('that breaks off at %s is all or nothing, with its line in the access log', async (point, status, lines) => {
      const { deliberations, audit } = replicas.one.platform;
      const poll = newPoll();
      const deliberationId = await serve(poll);
      const detach = attachFault(point, () => Promise.reject(new Error('crash')));
      await expect(erase({ caseId: poll.caseId }).finally(detach)).rejects.toThrow('crash');
      expect((await deliberations.result(deliberationId)).status).toBe(status);
      expect((await audit.accesses({ deliberationId })).rows).toHaveLength(lines);
    });
  });
}
