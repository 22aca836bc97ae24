import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { get } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { UnsecuredJWT } from 'jose';
import { oidcSettingsSchema } from '#platform/settings/oidc';
import { startStages } from '#stages';
import { WITHOUT_ENCODER } from '#test/cli';
import { scratchFolder } from '#test/data-folder';
import { call, until } from '#test/gateway';
import { openTestPlatform } from '#test/platform';
import { AUDIENCE, startProvider } from '#test/sign-on-provider';
import { openApiDocument, startGateway } from '..';
import { SignOn } from './sign-on';

const ADMIN = 'a'.repeat(24);
const observations = [{ variable: 'heart_rate', value: 90, hour: 1 }];
const caseOf = (caseId, ward) => ({ caseId, patientId: `of-${caseId}`, profile: { age: 70, ward }, observations });

describe('single sign-on', () => {
  let provider, platform, stages, gateway, nurse;
  const ids = {};
  const api = (path, key, options = {}) => call(gateway.url, `/v1/${path}`, { key, ...options });
  const settled = (id) => until(async () => (await api(`deliberations/${id}`, ADMIN)).json.status === 'completed');
  const feed = (caseId, ward, hour = 1) =>
    api('observations', ADMIN, { body: { ...caseOf(caseId, ward), observations: [{ ...observations[0], hour }] } });

  beforeAll(async () => {
    provider = await startProvider();
    const env = { CONSILIUM_GATEWAY_PORT: '0', CONSILIUM_GATEWAY_ADMIN_KEY: ADMIN, CONSILIUM_LOG_LEVEL: 'silent' };
    platform = await openTestPlatform({}, { ...env, ...provider.env, ...WITHOUT_ENCODER }, 'service');
    stages = await startStages(platform);
    gateway = await startGateway(platform, stages);
    nurse = await provider.token({ preferred_username: 'nurse', roles: ['admin'], wards: ['MICU'] });
    for (const [name, ward] of Object.entries({ own: 'MICU', other: 'SICU', nowhere: undefined })) {
      ids[name] = (await api('cases', ADMIN, { body: caseOf(name, ward) })).json.deliberationId;
      ids[`${name}-stay`] = (await feed(`${name}-stay`, ward)).json.stays[0].stayId;
    }
    await Promise.all(Object.values(ids).map(settled));
  });
  afterAll(async () => {
    await gateway?.stop();
    await stages?.stop();
    await platform?.close();
    provider?.stop();
  });

  it.each([
    [{ exp: 1 }, 'expired'],
    [{ exp: undefined }, '"exp"'],
    [{ aud: 'console' }, '"aud"'],
    [{ iss: 'https://other.example' }, '"iss"'],
    [{ sub: undefined }, 'none of the claims'],
  ])('refuses a token with %j', async (claims, cause) => {
    const { status, json } = await api('deliberations', await provider.token({ roles: ['read'], ...claims }));
    expect([status, json.detail]).toEqual([401, expect.stringContaining(cause)]);
  });

  it('refuses a token that is not signed, and a person who has no role', async () => {
    const claims = { iss: provider.issuer, aud: AUDIENCE, sub: 'x', roles: ['admin'] };
    expect((await api('deliberations', new UnsecuredJWT(claims).setExpirationTime('1h').encode())).status).toBe(401);
    expect((await api('deliberations', await provider.token({}))).status).toBe(403);
  });

  it('names the person in reviews and in the access log, with what they were refused', async () => {
    await api('deliberations/own/reviews', nurse, { body: { decision: 'agree' } });
    await api('deliberations/other', nurse);
    expect((await api('deliberations/own/replay', ADMIN)).json.reviews[0].reviewer).toBe('sso:nurse');
    expect((await api('accesses?actor=sso:nurse', ADMIN)).json.rows).toMatchObject([
      { caseId: 'other', refused: 404 },
      { caseId: 'own', action: 'review' },
    ]);
  });

  describe('a limit to wards', () => {
    /** For each route that says that it keeps to wards, a request about the case `name`. */
    const REQUESTS = {
      submitCases: (name) => ['cases', { body: caseOf(name, 'MICU') }],
      submitFiles: (name) => [
        'uploads',
        {
          headers: { 'content-type': 'multipart/form-data; boundary=PART' },
          body: `--PART\r\ncontent-disposition: form-data; name="file"; filename="a.json"\r\n\r\n${JSON.stringify(caseOf(name, 'MICU'))}\r\n--PART--\r\n`,
        },
      ],
      list: (name) => [`deliberations?caseId=${name}`],
      show: (name) => [`deliberations/${name}`],
      events: (name) => [`deliberations/${ids[name]}/events`],
      replay: (name) => [`deliberations/${ids[name].slice(0, 8)}/replay`],
      report: (name) => [`deliberations/${name}/report`],
      listStays: () => ['stays'],
      showStay: (name) => [`stays/${name}-stay`],
      fork: (name) => [`deliberations/${name}/forks`, { body: { set: ['heart_rate@1=91'] } }],
      review: (name) => [`deliberations/${name}/reviews`, { body: { decision: 'agree' } }],
      retry: (name) => [`deliberations/${name}/retry`, { method: 'POST' }],
      answer: (name) => [`deliberations/${name}/answers`, { body: { step: 'a', result: 1 } }],
      verify: (name) => [`deliberations/${name}/verify`],
      diff: (name) => [`deliberations/own/diff/${name}`],
      export: (name) => [`export?id=own&id=${name}`],
    };
    const routes = Object.entries(openApiDocument().paths).flatMap(([path, operations]) =>
      Object.entries(operations).map(([method, operation]) => ({ path, method, ...operation })),
    );
    const ruled = (rule) => routes.filter((route) => route['x-wards'] === rule);
    const namesOf = (some) => some.map(({ operationId }) => operationId).sort();

    it('is tested here on every route of the OpenAPI file that holds a record', () => {
      expect(namesOf(ruled('limited'))).toEqual(
        [...Object.keys(REQUESTS), 'count', 'evaluate', 'showCards', 'takeFeedback'].sort(),
      );
      expect(namesOf(ruled('none'))).toEqual(['listCdsServices', 'verifyFile', 'workflows']);
    });

    it.each(ruled('refused'))('closes $method $path', async ({ method, path }) => {
      const { status, json } = await call(gateway.url, path.replace(/{\w+}/g, 'own'), { method, key: nurse });
      expect([status, json.detail]).toEqual([403, expect.stringContaining('limited to wards')]);
    });

    it.each(Object.entries(REQUESTS))('holds on %s', async (_, requestAbout) => {
      const reaches = async (name, key) => {
        const [path, options] = requestAbout(name);
        const { status, json } = await api(path, key, options);
        expect(`${status} ${json?.detail}`).toMatch(/^(20[012]|40[349]) /);
        return json?.rows ? json.rows.some(({ caseId }) => caseId.startsWith(name)) : ![403, 404].includes(status);
      };
      const seen = [await reaches('own', nurse), await reaches('other', nurse), await reaches('nowhere', nurse)];
      expect(seen).toEqual([true, false, false]);
      if (!requestAbout('other')[1]) expect(await reaches('other', ADMIN)).toBe(true);
    });

    it('holds on count', async () => {
      const counted = async (key) => (await api('counts/deliberations', key)).json.total;
      const listed = async (key) => (await api('deliberations', key)).json.rows.length;
      expect([await counted(ADMIN), await counted(nurse)]).toEqual([await listed(ADMIN), await listed(nurse)]);
      expect(await counted(nurse)).toBeLessThan(await counted(ADMIN));
    });

    it('holds on evaluate', async () => {
      await api('outcomes', ADMIN, { body: ['own', 'other', 'nowhere'].map((caseId) => ({ caseId, died: false })) });
      const scored = async (key, query = '') => (await api(`outcomes/evaluation${query}`, key)).json.cases;
      expect([await scored(ADMIN), await scored(nurse), await scored(nurse, '?ward=SICU')]).toEqual([3, 1, 0]);
    });

    it('holds on showCards and takeFeedback', async () => {
      const post = (path, key, body) => call(gateway.url, `/cds-services/consilium-mortality${path}`, { key, body });
      const cardsOf = async (name, key) =>
        (await post('', key, { hook: 'patient-view', context: { patientId: `of-${name}` } })).json.cards;
      const reached = [];
      for (const name of ['own', 'own-stay', 'other', 'other-stay', 'nowhere', 'nowhere-stay']) {
        const [{ uuid }] = await cardsOf(name, ADMIN);
        const { status } = await post('/feedback', nurse, { feedback: [{ card: uuid, outcome: 'accepted' }] });
        reached.push([(await cardsOf(name, nurse)).length, status]);
      }
      expect(reached).toEqual([...Array(2).fill([1, 200]), ...Array(4).fill([0, 404])]);
    });

    it('does not tell a hidden case from one that never was, and takes no case for another ward', async () => {
      const [hidden, absent] = [await api('deliberations/other', nurse), await api('deliberations/never', nurse)];
      expect(hidden.json.detail.replace('other', 'never')).toBe(absent.json.detail);
      expect((await api('cases', nurse, { body: [caseOf('a', 'MICU'), caseOf('b', 'SICU')] })).status).toBe(403);
      expect((await api('deliberations/a', ADMIN)).status).toBe(404);
    });

    it('holds on event streams, and follows a patient who moves, with what was said before', async () => {
      await feed('moving', 'MICU');
      await feed('moving', 'MICU', 25);
      const said = await until(async () => (await api('stays/moving', nurse)).json.deliberations?.[0]?.deliberationId);
      await settled(said);
      const paths = ['stays/moving', `deliberations/${said}/events`, 'stays', 'deliberations'];
      const streams = await Promise.all(paths.map(watch));
      await until(() => streams.every(({ text }) => text.includes('moving')));

      await feed('moving', 'SICU', 26);
      await until(() => streams.slice(0, 2).every(({ response }) => response.complete));
      await until(() => streams.slice(2).every(({ text }) => !text.trim().split('\n\n').at(-1).includes('moving')));
      for (const { text, response } of streams) {
        expect(text).not.toMatch(/SICU|nowhere/);
        response.destroy();
      }
      const surgeon = await provider.token({ roles: ['read'], wards: ['SICU'] });
      const statuses = [await api(`deliberations/${said}`, surgeon), await api(`deliberations/${said}`, nurse)];
      expect(statuses.map(({ status }) => status)).toEqual([200, 404]);
    });

    async function watch(path) {
      const headers = { accept: 'text/event-stream', authorization: `Bearer ${nurse}` };
      const [response] = await once(get(`${gateway.url}/v1/${path}`, { headers }), 'response');
      const stream = { response, text: '' };
      response.on('data', (text) => (stream.text += text)).on('error', () => undefined);
      return stream;
    }
  });

  it("follows a change of the provider's keys, and then refuses the withdrawn one", async () => {
    provider.changeKeys();
    const renewed = await provider.token({ roles: ['read'] });
    await until(async () => (await api('workflows', renewed)).status === 200);
    expect((await api('workflows', nurse)).status).toBe(401);
  });

  it('says so when the provider is away, and keys go on working', async () => {
    provider.changeKeys();
    const token = await provider.token({ roles: ['read'] });
    expect(await SignOn.check(platform.settings.oidc)).toMatchObject([{ ok: true }]);
    provider.stop();
    expect(await SignOn.check(platform.settings.oidc)).toMatchObject([{ ok: false }]);
    await until(async () => (await api('workflows', token)).status === 503);
    expect((await api('workflows', ADMIN)).status).toBe(200);
  });

  it("says how to trust a provider's own certificate authority", async () => {
    const file = join(scratchFolder(), 'provider.pem');
    const make = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=provider';
    execFileSync('openssl', [...make.split(' '), '-keyout', file, '-out', file], { stdio: 'pipe' });
    const server = createServer({ key: readFileSync(file), cert: readFileSync(file) }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const issuer = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const results = await SignOn.check(oidcSettingsSchema.parse({ issuer, audience: AUDIENCE }));
    server.close();
    expect(results).toMatchObject([{ ok: false, fix: expect.stringContaining('NODE_EXTRA_CA_CERTS') }]);
  });

  it.each([
    [{ issuer: 'https://id.example' }, 'CONSILIUM_OIDC_AUDIENCE'],
    [{ issuer: 'http://id.example', audience: 'a' }, 'must use https'],
  ])('does not start with %j', (settings, cause) => {
    expect(() => SignOn.of(oidcSettingsSchema.parse(settings))).toThrow(cause);
  });
});
