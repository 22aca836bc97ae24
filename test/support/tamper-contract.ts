import { generateKeyPairSync } from 'node:crypto';
import { EMPTY_HEAD, extendChain, publicKeyText, type EventLog, type Link } from '#event-log';
import { rebuildProjections } from '#platform/audit/rebuild';
import { keyringOf, seal } from '#platform/audit/sealer';
import { newPoll } from './log-contract';
import { openPollPlatform, type PollPlatform } from './poll-platform';

const strangersKey = publicKeyText(generateKeyPairSync('ed25519').publicKey);

/** What `verify` must notice when someone with the owner's rights edits the tables. */
export function tamperContract(environment: () => Promise<NodeJS.ProcessEnv>): void {
  describe('tampering in SQL', () => {
    let harness: PollPlatform;
    let log: EventLog;
    let id: string;
    const sql = (text: string, ...values: unknown[]) => log.dataSource.query(text, [id, ...values]);
    const verify = (options = {}) => harness.platform.audit.verify({ ids: [id], ...options });
    const problem = async () => (await verify()).problems[0];

    /** A row for each event, as format 1 has it, so that one payload can be changed alone. */
    async function unpack() {
      const links = await log.reader.read(id);
      await sql('DELETE FROM payloads WHERE stream_id = $1');
      for (const { sequence, salt, payload } of links)
        await sql('INSERT INTO payloads VALUES ($1, $2, $3, $4)', sequence, salt, payload);
    }

    async function rewriteChain(edit: (payload: string) => string) {
      await unpack();
      const links = (await log.reader.read(id)).map((link) => ({ ...link, payload: edit(link.payload ?? '') }));
      const forged: Link[] = extendChain(id, EMPTY_HEAD, links);
      for (const { sequence, digest, hash, salt, payload } of forged) {
        const where = 'WHERE stream_id = $1 AND sequence = $2';
        await sql(
          `UPDATE events SET digest = decode($3, 'hex'), hash = decode($4, 'hex') ${where}`,
          sequence,
          digest,
          hash,
        );
        await sql(`UPDATE payloads SET salt = $3, body = $4 ${where}`, sequence, salt, payload);
      }
    }

    beforeAll(async () => {
      harness = await openPollPlatform({ ...(await environment()), CONSILIUM_AUDIT_CHECKPOINT_SECONDS: '3600' });
      log = await harness.platform.log();
    });
    afterAll(() => harness.platform.close());
    beforeEach(async () => {
      id = (await harness.platform.deliberations.deliberate('poll', newPoll({ voters: 1 }))).deliberationId ?? '';
      await seal(harness.platform);
    });

    it('passes an untouched log, and counts apart what no checkpoint covers yet', async () => {
      await harness.platform.deliberations.deliberate('poll', newPoll());
      expect(await verify()).toMatchObject({ ok: true, derived: 1, events: 4, notCheckpointed: 0 });
      expect(await harness.platform.audit.verify()).toMatchObject({ ok: true, notCheckpointed: 1, notes: [] });
      expect((await verify({ key: keyringOf(harness.platform.settings).publicKey() })).ok).toBe(true);
      expect((await verify({ key: strangersKey })).problems[0]?.difference).toMatch('not signed by the trusted key');
    });

    it('signs an export that verifies alone, and names what is changed in it', async () => {
      const { audit } = harness.platform;
      const text = JSON.stringify(await audit.export([id], 'auditor'));
      const check = (edited: string, key?: string) => audit.verifyExport(JSON.parse(edited), { key });
      expect(await check(text, keyringOf(harness.platform.settings).publicKey())).toMatchObject({
        ok: true,
        derived: 1,
        notes: [],
      });
      expect((await check(text, strangersKey)).ok).toBe(false);
      expect((await check(text.replace('"total":1', '"total":2'))).problems[0]).toMatchObject({
        deliberationId: id,
        sequence: 4,
      });
      expect((await check(text.replace('"weight":1', '"weight":2'))).problems[0]?.difference).toMatch('settings');
      expect((await check(text.replace('"auditor"', '"other"'))).problems[0]?.difference).toMatch('signature');
    });

    it('names an edited payload, and refuses to sign it', async () => {
      await unpack();
      await sql(`UPDATE payloads SET body = '{"vote":9,"voter":1}' WHERE stream_id = $1 AND sequence = 3`);
      expect(await problem()).toEqual({
        deliberationId: id,
        sequence: 3,
        difference: 'the payload of poll.voted does not match its digest',
      });
      await expect(harness.platform.audit.export([id], 'auditor')).rejects.toThrow('does not verify');
    });

    it('names a payload whose compressed bytes are damaged', async () => {
      await unpack();
      await sql(`UPDATE payloads SET body = NULL, packed = '\\xffff' WHERE stream_id = $1 AND sequence = 3`);
      expect(await problem()).toMatchObject({ sequence: 3, difference: expect.stringContaining('does not match') });
    });

    it('names a payload that was removed without an erasure', async () => {
      await sql('DELETE FROM payloads WHERE stream_id = $1 AND sequence = 3');
      expect(await problem()).toMatchObject({
        sequence: 2,
        difference: expect.stringContaining('no erasure is recorded'),
      });
    });

    it('names a result that does not follow, though its chain was rewritten to fit', async () => {
      await rewriteChain((payload) => payload.replace('"total":1', '"total":0'));
      expect(await problem()).toMatchObject({
        sequence: 4,
        difference: 'poll.counted: total is recorded as 0, but derives as 1',
      });
    });

    it('catches a wholly consistent rewrite by its checkpoint', async () => {
      await rewriteChain((payload) => payload.replace(/"question \d+"/, '"another"'));
      expect((await problem())?.difference).toMatch('the chain was rewritten');
    });

    it('catches a cut tail, even with the list made to fit', async () => {
      await sql('DELETE FROM events WHERE stream_id = $1 AND sequence = 4');
      await sql(`UPDATE streams SET sequence = 3, status = 'running', risk = NULL WHERE id = $1`);
      expect(await problem()).toMatchObject({
        sequence: 4,
        difference: expect.stringMatching(/tail was cut: checkpoint/),
      });
    });

    it('catches a stream that was removed from every table', async () => {
      for (const table of ['events', 'payloads', 'subjects']) await sql(`DELETE FROM ${table} WHERE stream_id = $1`);
      await sql('DELETE FROM streams WHERE id = $1');
      const removed = {
        deliberationId: id,
        sequence: 1,
        difference: expect.stringContaining('the stream was removed'),
      };
      expect(await problem()).toEqual(removed);
      expect((await harness.platform.audit.verify()).problems).toContainEqual(removed);
    });

    it('catches a removed checkpoint, and signs nothing on top of the loss', async () => {
      const [[last]] = await log.dataSource.query(
        'DELETE FROM checkpoints WHERE number = (SELECT max(number) FROM checkpoints) RETURNING *',
      );
      const warnings: string[] = [];
      harness.platform.signals.once('warning', (warning) => warnings.push(warning));
      await harness.platform.deliberations.deliberate('poll', newPoll());
      await seal(harness.platform);
      expect([(await problem())?.difference, warnings[0]]).toEqual([
        expect.stringContaining('is missing'),
        expect.stringContaining('no checkpoint is written'),
      ]);
      await log.dataSource.query('INSERT INTO checkpoints VALUES ($1, $2, $3)', [
        last.number,
        last.body,
        last.signature,
      ]);
    });

    it.each([
      ['fork_of = id', 'the list shows forkOf'],
      ['risk = 0.5, sequence = 3', "the list knows 3 of the stream's 4 events"],
    ])('catches a list row with %s', async (change, difference) => {
      await sql(`UPDATE streams SET ${change} WHERE id = $1`);
      expect((await problem())?.difference).toContain(difference);
    });

    it('catches a payload that was put back after an erasure', async () => {
      const [first] = await log.reader.read(id);
      await harness.platform.audit.erase({ caseId: JSON.parse(first!.payload!).subject.caseId }, 'officer');
      await sql('INSERT INTO payloads VALUES ($1, 1, $2, $3)', first!.salt, first!.payload);
      expect((await problem())?.difference).toContain('although the stream was erased');
    });

    it('catches a list row that misstates the result, which a rebuild mends', async () => {
      await sql('UPDATE streams SET risk = 0.5 WHERE id = $1');
      expect((await problem())?.difference).toBe('the list shows risk 0.5, but the events give 0.01');
      await rebuildProjections(harness.platform);
      expect((await verify()).ok).toBe(true);
    });
  });
}
