import { cpSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ArchivedError, attachFault, type FaultPoint } from '#engine';
import { WorkflowRegistry, type Platform, type WorkflowRegistration } from '#platform';
import { seal } from '#platform/audit/sealer';
import { scratchFolder } from './data-folder';
import { newPoll } from './log-contract';
import { openTestPlatform } from './platform';
import { withPoll } from './poll-platform';
import { votePort } from './poll-workflow';
import { payloadsHolding } from './stored-payloads';

const poll = withPoll.workflows.get('poll');
/** Stands for a stay: it is open until its question says otherwise. */
const ward: WorkflowRegistration = {
  ...poll,
  versions: poll.versions.map((rules) => ({ ...rules, name: 'ward' })),
  ongoing: true,
  hasEnded: (state) => JSON.stringify(state).includes('discharged'),
};

/** What `archive` promises, whichever database is under it. It needs a log of its own. */
export function archiveContract(environment: () => Promise<NodeJS.ProcessEnv>): void {
  describe('archives', () => {
    let platform: Platform;
    let folder: string;
    const folders: string[] = [];
    const sql = async (text: string, ...values: unknown[]) => (await platform.log()).dataSource.query(text, values);
    const verify = (archives = folders) => platform.audit.verify({ archives });
    const statusOf = async (id: string) => (await platform.deliberations.result(id)).status;
    const held = (where = folder) =>
      readdirSync(where)
        .map((name) => readFileSync(join(where, name), 'utf8'))
        .join();
    const verifyAlone = (file: string) => platform.audit.verifyExport(JSON.parse(readFileSync(file, 'utf8')));

    async function finish({ id }: { id: string }): Promise<string> {
      for (const stage of ['voting', 'counting']) await platform.work(id, stage);
      return id;
    }
    const finished = async (input = newPoll(), workflow = 'poll') =>
      finish(await platform.deliberations.submit(workflow, input));
    async function archive(before = new Date(Date.now() + 60_000)) {
      await sql('DELETE FROM outbox');
      return platform.audit.archive({ before, folder }, 'archivist');
    }
    async function during<Value>(
      point: FaultPoint,
      fault: () => unknown,
      action: () => Promise<Value>,
    ): Promise<Value> {
      const detach = attachFault(point, async () => (detach(), void (await fault())));
      return action().finally(detach);
    }
    const crash = (): never => {
      throw new Error('crash');
    };

    beforeAll(async () => {
      const env = { ...(await environment()), CONSILIUM_AUDIT_CHECKPOINT_SECONDS: '3600' };
      platform = await openTestPlatform({}, env, 'command', { workflows: new WorkflowRegistry([poll, ward]) });
    });
    afterAll(() => platform.close());
    beforeEach(() => {
      folders.push((folder = scratchFolder()));
      platform.ports.standIns.set('vote', votePort());
    });

    it('moves what is old to a file that verifies alone, and says where it went', async () => {
      const { audit, deliberations } = platform;
      const input = newPoll({ question: 'moved away' });
      const id = await finished(input);
      expect((await archive(new Date(0))).archived).toBe(0);
      const { archived, files } = await archive();
      const file = files[0] as string;
      expect(archived).toBe(1);
      expect(await verifyAlone(file)).toMatchObject({ ok: true, trusted: true, derived: 1 });
      expect(await payloadsHolding(sql, 'moved away')).toEqual([]);

      const passed = { ok: true, trusted: true, archived: 1, notCheckpointed: 0 };
      expect(await verify()).toMatchObject({ ...passed, archiveFiles: 1, notes: [] });
      expect(await verify([])).toMatchObject({ ...passed, notes: [expect.stringContaining('was not checked')] });
      expect(await deliberations.result(await deliberations.resolve(input.caseId))).toMatchObject({
        caseId: input.caseId,
        status: 'archived',
        archive: { folder, file: basename(file) },
      });
      expect((await deliberations.list({ caseId: input.caseId })).rows).toMatchObject([{ risk: 0.06 }]);
      await expect(audit.export([id], 'auditor')).rejects.toThrow(ArchivedError);
      await expect(audit.fork(id, {}, 'auditor')).rejects.toThrow(file);

      const again = await finished(input);
      expect(again).not.toBe(id);
      expect(await deliberations.resolve(input.caseId)).toBe(again);
      expect((await archive()).archived).toBe(1);
    });

    it('notices an archive that is missing, altered, cut or replaced, and follows one that has moved', async () => {
      await finished();
      const [other = ''] = (await archive()).files;
      await finished(newPoll({ question: 'as it was' }));
      const [file = ''] = (await archive()).files;
      const text = readFileSync(file, 'utf8');
      for (const [content, finding] of [
        [text.replace('as it was', 'as it is'), 'was changed after it was signed'],
        [text.slice(0, -99), 'is not whole JSON'],
        [readFileSync(other, 'utf8'), 'does not hold the events that left the log'],
      ] as const) {
        writeFileSync(file, content);
        expect((await verify()).problems[0]?.difference).toContain(finding);
      }
      writeFileSync(file, text);
      const elsewhere = scratchFolder();
      renameSync(file, join(elsewhere, basename(file)));
      expect((await verify()).problems).toEqual([
        { difference: expect.stringContaining(`${basename(file)} is missing`) },
      ]);
      folders.push(elsewhere);
      expect((await verify()).problems).toEqual([]);
    });

    it('leaves what is held, open, unfinished, needed or unsent, until it no longer is', async () => {
      const { audit, deliberations } = platform;
      await finished(newPoll({ patientId: 'on-hold' }));
      await audit.hold({ patientId: 'on-hold' }, {}, 'counsel');
      await finished(newPoll({ patientId: 'on-hold' }));
      for (const question of ['admitted', 'discharged']) {
        await finished(newPoll({ caseId: question, question }), 'ward');
        await finished(newPoll({ caseId: question }));
      }
      const fork = await audit.fork(await finished(), { set: ['weight=2'] }, 'test');
      expect(await archive()).toMatchObject({ archived: 2, kept: { held: 2, open: 2, unfinished: 1, needed: 1 } });
      expect(await statusOf(await deliberations.resolve('discharged'))).toBe('archived');

      await finish(fork);
      await audit.hold({ patientId: 'on-hold' }, { release: true }, 'counsel');
      await audit.erase({ caseId: 'admitted' }, 'officer');
      await finished();
      const before = new Date(Date.now() + 60_000);
      expect(await audit.archive({ before, folder }, 'archivist')).toMatchObject({ archived: 4, kept: { unsent: 1 } });
      expect((await archive()).archived).toBe(1);
    });

    it('does not wait for a notice that only Kafka would take', async () => {
      const id = await finished();
      await sql('DELETE FROM outbox');
      await sql(
        `INSERT INTO outbox (id, stream_id, sequence, topic, due) VALUES ('notice', $1, 1, 'current', '{}')`,
        id,
      );
      const request = { before: new Date(Date.now() + 60_000), folder };
      expect((await platform.audit.archive(request, 'archivist')).archived).toBe(1);
      expect(await sql('SELECT id FROM outbox')).toEqual([{ id: 'notice' }]);
    });

    it('never signs a record that does not verify, and moves the others', async () => {
      const [bad, good] = [await finished(), await finished()];
      await sql('UPDATE streams SET risk = 0.5 WHERE id = $1', bad);
      expect(await archive()).toMatchObject({ archived: 1, problems: [{ deliberationId: bad }] });
      await sql('UPDATE streams SET risk = 0.06 WHERE id = $1', bad);
      await archive();
      await sql('UPDATE streams SET risk = 0.5 WHERE id = $1', good);
      expect((await verify()).problems).toMatchObject([{ deliberationId: good }]);
      await sql('UPDATE streams SET risk = 0.06 WHERE id = $1', good);
    });

    it.each(['archive.planned', 'archive.written', 'archive.deleted', 'archive.committed'] as const)(
      'loses nothing, and leaves no second copy, after a crash at %s',
      async (point) => {
        const id = await finished();
        await expect(during(point, crash, archive)).rejects.toThrow('crash');
        expect(await statusOf(id)).toBe(point === 'archive.committed' ? 'archived' : 'completed');
        expect((await verify()).problems).toEqual([]);
        await archive();
        expect([await statusOf(id), readdirSync(folder).length]).toEqual(['archived', 1]);
        expect(await verify()).toMatchObject({ problems: [], notCheckpointed: 0 });
      },
    );

    it.each(['erase', 'hold', 'review'] as const)('yields to a late %s, and moves the others', async (action) => {
      const { audit } = platform;
      const input = newPoll({ question: 'overtaken' });
      const [id, other] = [await finished(input), await finished()];
      const overtake = {
        erase: () => audit.erase({ caseId: input.caseId }, 'officer'),
        hold: () => audit.hold(input.caseId, {}, 'counsel'),
        review: () => audit.review(id, { decision: 'agree', note: '', reviewer: 'one' }),
      }[action];
      expect((await during('archive.planned', overtake, archive)).archived).toBe(1);
      expect([await statusOf(id), await statusOf(other)]).toEqual([
        action === 'erase' ? 'erased' : 'completed',
        'archived',
      ]);
      expect(held()).not.toContain('overtaken');
      if (action === 'hold') await audit.hold(input.caseId, { release: true }, 'counsel');
      await archive();
    });

    it('erases from the file that a crash left', async () => {
      await finished(newPoll({ caseId: 'left-behind' }));
      await expect(during('archive.written', crash, archive)).rejects.toThrow('crash');
      expect(held()).toContain('left-behind');
      await platform.audit.erase({ caseId: 'left-behind' }, 'officer');
      expect(readdirSync(folder)).toEqual([]);
    });

    it('erases from the archives that it is given, which still verify, and names the others', async () => {
      const { audit } = platform;
      for (const patientId of ['p-given', 'p-later', 'p-stays']) await finished(newPoll({ patientId }));
      const [file = ''] = (await archive()).files;
      await audit.rotateSigningKey({}, 'officer');
      expect((await audit.erase({ patientId: 'p-given' }, 'officer', [folder])).archives).toEqual({
        reached: [file],
        unreached: [],
      });
      expect(held()).not.toContain('p-given');
      expect(await verifyAlone(file)).toMatchObject({ ok: true, trusted: true, derived: 2, erased: 1 });

      expect((await audit.erase({ patientId: 'p-later' }, 'officer')).beyondReach[0]).toContain(file);
      expect(await verify()).toMatchObject({
        ok: true,
        notes: [expect.stringContaining('still holds what was erased')],
      });
      const copy = scratchFolder();
      cpSync(folder, copy, { recursive: true });
      expect((await audit.eraseFromArchives([copy])).unreached).toMatchObject([{ file }]);
      await during('archive.scrubbed', crash, () => audit.eraseFromArchives([folder]));
      expect((await audit.eraseFromArchives([folder])).unreached).toEqual([]);
      expect([held(), held(copy)].map((text) => text.match(/p-(given|later|stays)/)?.[0])).toEqual([
        'p-stays',
        'p-stays',
      ]);
      expect(await verify()).toMatchObject({ ok: true, notes: [] });
    });

    it('reaches an archive when the erasure is repeated with its folder', async () => {
      await finished(newPoll({ caseId: 'repeated' }));
      const [file = ''] = (await archive()).files;
      await platform.audit.erase({ caseId: 'repeated' }, 'officer');
      await expect(platform.audit.erase({ caseId: 'repeated' }, 'officer', [folder])).rejects.toThrow(
        `gone from ${file}`,
      );
      expect(held()).not.toContain('repeated');
    });

    it('does not sign an altered archive again, and honours a hold on what is archived', async () => {
      const { audit } = platform;
      await finished(newPoll({ caseId: 'forged', question: 'as it was' }));
      const [file = ''] = (await archive()).files;
      await audit.hold('forged', {}, 'counsel');
      await expect(audit.erase({ caseId: 'forged' }, 'officer', [folder])).rejects.toThrow('legal hold');
      await audit.hold('forged', { release: true }, 'counsel');
      writeFileSync(file, held().replace('as it was', 'as it is'));
      const { unreached } = (await audit.erase({ caseId: 'forged' }, 'officer', [folder])).archives;
      expect(unreached).toEqual([{ file, reason: expect.stringContaining('altered') }]);
      rmSync(file);
      expect((await verify()).problems).toEqual([]);
    });

    it('checks only the new archives in a routine verification, and notices a lost entry of their table', async () => {
      await seal(platform);
      await verify();
      const id = await finished();
      await archive();
      const routine = await platform.audit.verify({ incremental: true, archives: folders });
      expect(routine).toMatchObject({ ok: true, archived: 1, archiveFiles: 1, erased: 0 });
      await sql('DELETE FROM archived WHERE stream_id = $1', id);
      expect((await verify([])).problems).toMatchObject([{ deliberationId: id }]);
    });
  });
}
