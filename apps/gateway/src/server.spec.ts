import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { get } from 'node:http';
import { createParser } from 'eventsource-parser';
import { call, until } from '#test/gateway';
import { openPollPlatform } from '#test/poll-platform';
import { votePort } from '#test/poll-workflow';
import { projectRoot } from '#test/project-root';
import { ApiKeys, openApiDocument, startGateway } from '.';
import { diffSchema, eventSchema, rowSchema, snapshotSchema, verifyReportSchema } from './routes/schemas';

const ADMIN = 'a'.repeat(24);
let harness, gateway, keys;
let health = { live: true, ready: true, problems: [] };

// Inside a block, so that everything stops before its scratch folder is removed.
describe('the gateway', () => {
  beforeAll(async () => {
    harness = await openPollPlatform({
      CONSILIUM_GATEWAY_PORT: '0',
      CONSILIUM_GATEWAY_ADMIN_KEY: ADMIN,
      CONSILIUM_GATEWAY_MAX_BODY_BYTES: '100000',
      CONSILIUM_GATEWAY_MAX_EVENT_STREAMS: '2',
      CONSILIUM_LOG_LEVEL: 'silent',
    });
    gateway = await startGateway(harness.platform, { health: () => health });
    keys = new ApiKeys(harness.platform.settings);
  });
  afterEach(() => jest.restoreAllMocks());
  afterAll(async () => {
    await gateway?.stop();
    await harness?.platform.close();
  });

  const api = (path, options = {}) => call(gateway.url, `/v1/${path}`, { key: ADMIN, ...options });
  const settled = (id) =>
    until(async () => ((result) => result.status !== 'running' && result)((await api(`deliberations/${id}`)).json));
  const submit = (caseId, more = {}) =>
    api('cases?workflow=poll', { body: { caseId, question: 'Well?', voters: 2, ...more } });

  async function deliberated(caseId, more = {}) {
    const id = (await submit(caseId, more)).json.deliberationId;
    await settled(id);
    return id;
  }

  async function watch(path, headers = {}) {
    const request = get(`${gateway.url}/v1/${path}`, {
      headers: { accept: 'text/event-stream', authorization: `Bearer ${ADMIN}`, ...headers },
    });
    const [response] = await once(request, 'response');
    const messages = [];
    const parser = createParser({ onEvent: ({ id, data }) => messages.push({ id, data: JSON.parse(data) }) });
    response
      .setEncoding('utf8')
      .on('data', (text) => parser.feed(text))
      .on('error', () => undefined);
    return { response, messages, close: () => request.destroy() };
  }

  describe('cases and deliberations', () => {
    it('acknowledges a case once it is stored, and names the same deliberation for a repeat', async () => {
      const { status, json, headers } = await submit('one');
      expect([status, json.created, headers.location]).toEqual([202, true, `deliberations/${json.deliberationId}`]);
      expect(await harness.platform.deliberations.events(json.deliberationId)).not.toEqual([]);
      expect((await submit('one')).json.deliberations).toEqual([
        { deliberationId: json.deliberationId, caseId: 'one', created: false },
      ]);
      expect(await settled('one')).toMatchObject({ caseId: 'one', status: 'completed', total: 3 });
    });

    it('does not acknowledge what the database did not take', async () => {
      jest
        .spyOn(harness.platform.deliberations, 'submit')
        .mockRejectedValue(Object.assign(new Error('down'), { code: 'ECONNREFUSED' }));
      expect(await submit('lost')).toMatchObject({ status: 503, headers: { 'retry-after': '2' } });
    });

    it('finds a case whose id is long, or is not fit for a URL', async () => {
      for (const caseId of ['a/b?c#d %', 'é'.repeat(256)]) {
        const id = await deliberated(caseId);
        expect((await api(`deliberations/${encodeURIComponent(caseId)}`)).json.deliberationId).toBe(id);
      }
    });

    it('pages and filters lists', async () => {
      const body = Array.from({ length: 52 }, (_, index) => ({
        caseId: `p${index}`,
        patientId: 'paged',
        question: '?',
        voters: index < 2 ? 3 : 1,
      }));
      for (const { deliberationId } of (await api('cases?workflow=poll', { body })).json.deliberations)
        await settled(deliberationId);
      const first = (await api('deliberations?patientId=paged')).json;
      const second = (await api(`deliberations?patientId=paged&cursor=${first.nextCursor}`)).json;
      expect([first.rows.length, second.rows.length, second.nextCursor]).toEqual([50, 2, undefined]);
      expect(rowSchema.parse(first.rows[0])).toEqual(first.rows[0]);
      const risky = (await api('deliberations?patientId=paged&minRisk=0.05&status=completed&workflow=poll')).json.rows;
      expect(risky.map(({ caseId }) => caseId).sort()).toEqual(['p0', 'p1']);
      expect((await api('counts/deliberations?patientId=paged')).json).toEqual({ total: 52 });
    });

    it('pages events, and replays to any of them', async () => {
      const id = await deliberated('replayed');
      const { events, nextAfter } = (await api(`deliberations/${id}/events?after=1&limit=2`)).json;
      expect([events.map((event) => eventSchema.parse(event).sequence), nextAfter]).toEqual([[2, 3], 3]);
      const early = (await api(`deliberations/${id}/replay?until=1`)).json;
      expect(snapshotSchema.parse(early)).toEqual(early);
      expect(early).toMatchObject({ sequence: 1, status: 'running', canFork: true, usage: { calls: 0 } });
      expect((await api(`deliberations/${id}/replay`)).json.state.total).toBe(3);
      expect((await api(`deliberations/${id}?asOf=2001-01-01T00:00:00Z`)).status).toBe(404);
    });
  });

  describe('server-sent events', () => {
    it("resume after Last-Event-ID, and bring a person's answer live", async () => {
      const id = await deliberated('signed', { signed: true });
      const stream = await watch(`deliberations/${id}/events`, { 'last-event-id': '2' });
      const [{ step }] = (await api(`deliberations/${id}/replay`)).json.waitingOn;
      expect((await api(`deliberations/${id}/answers`, { body: { step, result: 7 } })).status).toBe(422);
      expect((await api(`deliberations/${id}/answers`, { body: { step, result: 'me' } })).json.status).toBe(
        'completed',
      );
      expect((await api(`deliberations/${id}/answers`, { body: { step, result: 'me' } })).status).toBe(409);
      await until(() => stream.messages.at(-1)?.data.type === 'poll.signed');
      stream.close();
      expect(stream.messages.map(({ id }) => id)).toEqual(['3', '4', '5', '6', '7', '8']);
    });

    it('keep a list current, are limited in number, and end with their key', async () => {
      const headers = { authorization: `Bearer ${keys.create('watcher', ['read'])}` };
      const open = () =>
        until(async () =>
          ((stream) => stream.response.statusCode === 200 && stream)(
            await watch('deliberations?patientId=live', headers),
          ),
        );
      const streams = [await open(), await open()];
      expect((await watch('deliberations')).response.statusCode).toBe(429);
      await submit('arrives', { patientId: 'live' });
      await until(() => streams[0].messages.at(-1)?.data.rows[0]?.status === 'completed');
      expect(streams[0].messages[0].data.rows).toEqual([]);
      keys.revoke('watcher');
      await until(() => streams.every(({ response }) => response.complete));
    });
  });

  describe('audit', () => {
    it('verifies, forks and diffs, paying only for what changed', async () => {
      const id = await deliberated('forked');
      const port = harness.vote(votePort());
      expect(verifyReportSchema.parse((await api(`deliberations/${id}/verify`)).json)).toMatchObject({
        ok: true,
        derived: 1,
      });
      const fork = (await api(`deliberations/${id}/forks`, { body: { set: ['voters=3'] } })).json.deliberationId;
      expect(await settled(fork)).toMatchObject({ forkOf: id, total: 6 });
      expect(port.calls.map(({ voter }) => voter)).toEqual([3]);
      expect(diffSchema.parse((await api(`deliberations/${id}/diff/${fork}`)).json).result).toEqual([
        { path: 'total', before: 3, after: 6 },
      ]);
      expect((await api('deliberations/forked')).json.deliberationId).toBe(id);
      expect((await api('verify')).json.ok).toBe(true);
    });

    it('lets no fork choose an address or a path', async () => {
      for (const setting of [`llm.url=${gateway.url}/v1`, `bundle=${harness.platform.settings.dataDir}`]) {
        expect((await api('deliberations/forked/forks', { body: { set: [setting] } })).status).toBe(422);
      }
    });

    it('retries what failed, and nothing else', async () => {
      harness.vote(votePort(() => 'no number'));
      const id = await deliberated('failing');
      harness.vote(votePort());
      expect((await api(`deliberations/${id}/retry`, { method: 'POST' })).status).toBe(202);
      expect((await settled(id)).status).toBe('completed');
      expect((await api(`deliberations/${id}/retry`, { method: 'POST' })).status).toBe(409);
    });

    it('signs a review with the key, and logs who read and exported what', async () => {
      const id = await deliberated('<b>reviewed</b>');
      const key = keys.create('reviewer-1', ['read', 'submit']);
      const body = { decision: 'override', note: '<script>no</script>', reviewer: 'a colleague' };
      expect((await api(`deliberations/${id}/reviews`, { key, body })).status).toBe(201);
      await api(`deliberations/${id}/replay?until=1`, { key });
      expect((await api(`deliberations/${id}/replay`, { key })).json.reviews[0].reviewer).toBe(
        'reviewer-1, for a colleague',
      );

      const file = (await api(`export?id=${id}`, { key })).json;
      expect((await api(`verify?key=${encodeURIComponent(file.publicKey)}`, { body: file })).json.ok).toBe(true);
      expect((await api('verify', { body: { ...file, exportedBy: 'another' } })).json.ok).toBe(false);
      const report = (await api(`export?id=${id}&id=one&format=html`, { key })).text;
      expect(report.match(/<article[ >]/g)).toHaveLength(2);
      expect(report).toContain('&#60;script&#62;no');
      expect(report).not.toMatch(/<(script|b)>/);

      const { rows } = (await api(`accesses?deliberationId=${id}`)).json;
      expect(rows.filter(({ actor }) => actor === 'reviewer-1').map(({ action }) => action)).toEqual([
        'export',
        'export',
        'replay',
        'review',
      ]);
    });

    it('logs lists, forks, retries and refusals by patient and by person, and keeps no id of an erased patient', async () => {
      const id = await deliberated('watched', { patientId: 'p-watched' });
      const fork = (await api(`deliberations/${id}/forks`, { body: { set: ['weight=2'] } })).json.deliberationId;
      await settled(fork);
      harness.vote(votePort(() => 'no number'));
      const failed = await deliberated('watched-too', { patientId: 'p-watched' });
      harness.vote(votePort());
      const [lister, forker, sender] = Object.entries({ lister: 'read', forker: 'read', sender: 'submit' }).map(
        ([name, role]) => keys.create(name, [role]),
      );
      await api('deliberations', { key: lister });
      await api('deliberations', { key: lister });
      await api(`export?id=${fork}`, { key: forker });
      const body = { caseId: 'watched-too', question: 'Well?', voters: 2, patientId: 'p-watched' };
      await api('cases?workflow=poll', { key: sender, body });
      await api('deliberations/watched', { key: sender });
      await api('deliberations/watched?caseId=watched', { key: 'wrong' });
      await settled(failed);

      const entries = async (query) =>
        (await api(`accesses?${query}`)).json.rows.filter(({ actor }) => actor !== '(admin key)');
      expect(await entries('patientId=p-watched')).toMatchObject([
        { actor: 'sender', refused: 403, deliberationId: id },
        { actor: 'sender', action: 'retry', deliberationId: failed, caseId: 'watched-too', patientId: 'p-watched' },
        { actor: 'forker', action: 'export', deliberationId: fork },
        { actor: 'lister', action: 'list', listed: [{ deliberationId: failed }, { deliberationId: id }] },
      ]);
      for (const query of ['caseId=watched', `deliberationId=${id}`])
        expect(await entries(`${query}&actor=forker`)).toHaveLength(1);
      expect((await entries('actor=lister'))[0].listed).toContainEqual(expect.objectContaining({ caseId: 'forked' }));
      expect((await entries('actor=(no+valid+key)'))[0]).toMatchObject({ action: 'refused GET /v1/deliberations/:id' });

      await api('erasures', { body: { patientId: 'p-watched', confirm: true } });
      expect((await api('accesses?limit=1000')).text).not.toContain('watched');
      expect(await entries('actor=forker')).toMatchObject([{ deliberationId: fork }]);
    });

    it('shows nothing that it could not log', async () => {
      const key = keys.create('unlogged', ['read']);
      jest.spyOn(harness.platform.audit, 'logAccess').mockRejectedValue(new Error('a case id in the message'));
      const { status, text } = await api('deliberations/one', { key });
      expect(status).toBe(500);
      expect(text).not.toContain('a case id');
    });

    it('holds a case whose id cannot stand in a path, and erases one of two patients who share it', async () => {
      const submit = async (patientId) =>
        (await api('cases?workflow=poll', { body: { caseId: '..', patientId, question: 'Well?', voters: 1 } })).json;
      const { deliberationId } = await submit('ann');
      expect((await api('holds?caseId=..', { method: 'PUT', body: {} })).json).toEqual({ changed: true });
      await submit('bob');
      expect((await api('erasures', { body: { deliberationId } })).json.detail).toContain('legal hold');
      await api('holds?caseId=..', { method: 'DELETE' });

      expect(await api('erasures', { body: { caseId: '..', confirm: true } })).toMatchObject({
        status: 409,
        json: { detail: expect.stringMatching(/ann.*bob/) },
      });
      expect((await api('erasures', { body: { deliberationId, confirm: true } })).json).toMatchObject({
        patient: { identifiers: ['ann'] },
        deliberationIds: [deliberationId],
      });
    });

    it('erases only when confirmed, and never under a hold', async () => {
      const id = await deliberated('gone', { patientId: 'forgotten' });
      expect((await api('erasures', { body: { patientId: 'forgotten' } })).json).toMatchObject({
        erased: false,
        deliberationIds: [id],
      });
      expect((await api('accesses?patientId=forgotten')).text).toContain('plan an erasure');
      await api('holds/gone', { method: 'PUT', body: { reason: 'inquest' } });
      expect((await api('holds')).json.holds).toMatchObject([
        { caseId: 'gone', reason: 'inquest', placedBy: '(admin key)' },
      ]);
      const erase = () => api('erasures', { body: { caseId: 'gone', confirm: true } });
      expect((await erase()).status).toBe(409);
      await api('holds/gone', { method: 'DELETE' });
      expect((await erase()).json.erased).toBe(true);

      expect((await api(`deliberations/${id}/replay`)).status).toBe(410);
      expect((await api(`deliberations/${id}/events`)).text).not.toMatch(/forgotten|Well/);
      expect((await api(`export?id=${id}&format=html`)).text).toContain('Erased deliberation');
      expect((await api(`deliberations/${id}/verify`)).json).toMatchObject({ ok: true, erased: 1 });
    });
  });

  describe('refusals', () => {
    it.each([
      ['deliberations/unknown', {}, 404, "'unknown'"],
      ['nowhere', {}, 404, 'openapi.json'],
      ['deliberations/%zz', {}, 400, 'not a valid url'],
      ['deliberations?minRisk=high', {}, 400, "The field 'minRisk' must be a number."],
      ['deliberations?sort=name', {}, 400, 'must be newest, oldest, highestRisk, or lowestRisk.'],
      ['deliberations?cursor=0.5_7', {}, 422, 'in this order'],
      [`counts/deliberations?caseId=${'x'.repeat(257)}`, {}, 400, 'must have at most 256 characters.'],
      ['deliberations?state=failed', {}, 400, "The query has no field named 'state'."],
      ['deliberations?forkOf=x', {}, 400, 'forkOf'],
      ['deliberations?caseId=%00', {}, 400, 'caseId'],
      ['deliberations?workflow=x', {}, 422, 'unknown workflow'],
      ['holds/%00', { method: 'PUT' }, 404, 'No case'],
      ['cases', { body: '' }, 422, 'empty'],
      ['cases', { body: '{"caseId":7}', headers: { 'content-type': 'json' } }, 422, 'observations'],
      ['cases', { body: Buffer.alloc(3_000_000) }, 413, '100000 bytes'],
      ['cases', { body: Buffer.alloc(200_000), headers: { 'transfer-encoding': 'chunked' } }, 413, '100000 bytes'],
      ['cases', { body: '--x', headers: { 'content-type': 'multipart/form-data; boundary=x' } }, 415, '--data-binary'],
      ['erasures', { body: '{' }, 400, 'not JSON'],
      ['erasures', { body: { caseId: 'a', patientId: 'b' } }, 422, 'either'],
      ['deliberations/one/reviews', { body: { decision: 'maybe' } }, 422, 'decision'],
      ['deliberations', { headers: { host: 'other.example' } }, 403, 'loopback'],
      ['cases', { body: '{}', headers: { origin: 'http://other.example' } }, 403, 'other sites'],
      ['deliberations', { key: 'wrong' }, 401, 'unknown'],
    ])('of %s (%#) are problem details that name the cause', async (path, options, status, cause) => {
      const { headers, json } = await api(path, options);
      expect(headers['content-type']).toMatch(/^application\/problem\+json/);
      expect(json).toMatchObject({ type: 'about:blank', status, detail: expect.stringContaining(cause) });
    });

    it('hold on every route for a key that lacks a role, and for no key', async () => {
      const [read, submit] = ['read', 'submit'].map((role) => keys.create(`only ${role}`, [role]));
      const open = { none: [], read: [], submit: [] };
      for (const [path, operations] of Object.entries(openApiDocument().paths)) {
        for (const [method, { operationId }] of Object.entries(operations)) {
          for (const [name, key] of Object.entries({ none: undefined, read, submit })) {
            const { status } = await call(gateway.url, path.replace(/{\w+}/g, 'unknown'), { method, key });
            if (status !== 401 && status !== 403 && !open.none.includes(operationId)) open[name].push(operationId);
          }
        }
      }
      expect(open).toEqual({
        none: ['healthz', 'readyz', 'metrics', 'openapi', 'session', 'signOnAddresses', 'redeemGrant'],
        read: [
          'list',
          'count',
          'show',
          'events',
          'replay',
          'report',
          'listStays',
          'showStay',
          'evaluate',
          'verify',
          'verifyFile',
          'diff',
          'export',
          'listCdsServices',
          'showCards',
          'workflows',
        ],
        submit: ['submitCases', 'submitFiles', 'submitObservations', 'addOutcomes', 'workflows'],
      });
    });
  });

  describe('the service', () => {
    it('tells alive from ready', async () => {
      health = { live: true, ready: false, problems: ['the database is away'] };
      expect([(await call(gateway.url, '/healthz')).status, (await call(gateway.url, '/readyz')).status]).toEqual([
        200, 503,
      ]);
    });

    it('describes itself in valid OpenAPI', async () => {
      // The validator is an ES module, which jest cannot load.
      const script = `
      import { Validator } from '@seriousme/openapi-schema-validator';
      import { json } from 'node:stream/consumers';
      const validator = new Validator();
      const verdict = await validator.validate(await json(process.stdin));
      console.log(JSON.stringify({ verdict, paths: validator.resolveRefs().paths }));`;
      const input = (await call(gateway.url, '/openapi.json')).text;
      const { verdict, paths } = JSON.parse(
        execFileSync(process.execPath, ['--input-type=module', '-e', script], { input, cwd: projectRoot }),
      );
      expect(verdict).toEqual({ valid: true });
      expect(paths['/v1/deliberations/{id}'].get.responses[200].content['application/json'].schema.required).toContain(
        'status',
      );
    });

    it('says what to do when its port is taken', async () => {
      const { settings } = harness.platform;
      const taken = { ...settings, gateway: { ...settings.gateway, port: Number(new URL(gateway.url).port) } };
      await expect(
        harness.platform.withSettings(taken, (other) => startGateway(other, { health: () => health })),
      ).rejects.toThrow('--port');
    });
  });
});
