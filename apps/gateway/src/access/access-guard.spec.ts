import { rmSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { gatewaySettingsSchema } from '#platform/settings/gateway';
import { scratchFolder } from '#test/data-folder';
import { AccessGuard } from './access-guard';
import { ApiKeys } from './keys-file';
import { RateLimiter } from './rate-limiter';

function setUp(given = {}) {
  const gateway = gatewaySettingsSchema.parse(given);
  const keys = new ApiKeys({ dataDir: scratchFolder(), gateway });
  return { keys, open: () => new AccessGuard(gateway, keys) };
}

async function statusAt(guard, headers, access = ['read']) {
  try {
    await guard.admit({ ip: '127.0.0.1', headers: { host: 'localhost:8080', ...headers } }, access);
    return 200;
  } catch (error) {
    return error.status;
  }
}

describe('the access guard', () => {
  it.each([
    [{ host: '127.0.0.1:8080' }, 200],
    [{ host: 'LOCALHOST' }, 200],
    [{ host: '[::1]:8080' }, 200],
    [{ origin: 'http://localhost:8080', 'sec-fetch-site': 'same-origin' }, 200],
    [{ host: 'other.example' }, 403],
    [{ host: '127.0.0.1.other.example:8080' }, 403],
    [{ host: 'localhost.other.example' }, 403],
    [{ host: undefined }, 403],
    [{ origin: 'http://other.example' }, 403],
    [{ origin: 'http://localhost:3000' }, 403],
    [{ origin: 'null' }, 403],
    [{ 'sec-fetch-site': 'cross-site' }, 403],
  ])('on loopback, answers %j with %i', async (headers, status) => {
    expect(await statusAt(setUp().open(), headers)).toBe(status);
  });

  it('lets a link on another site open the console', async () => {
    expect(await statusAt(setUp().open(), { 'sec-fetch-site': 'cross-site' }, 'public')).toBe(200);
  });

  it.each([{ host: '0.0.0.0' }, { host: '::' }, { allowedHosts: ['consilium.example'] }, { auth: 'keys' }])(
    'does not open with %j and no key',
    async (given) => {
      const { keys, open } = setUp(given);
      expect(open).toThrow('consilium keys create');
      const authorization = `Bearer ${keys.create('a', ['read'])}`;
      expect([await statusAt(open(), {}), await statusAt(open(), { authorization })]).toEqual([401, 200]);
    },
  );

  it("accepts a proxy's name, and the admin key of the settings", async () => {
    const adminKey = 'k'.repeat(24);
    const guard = setUp({ allowedHosts: ['Consilium.example'], adminKey }).open();
    const headers = { authorization: `bearer ${adminKey}`, origin: 'https://consilium.example' };
    expect(await statusAt(guard, headers, ['admin'])).toBe(200);
    expect(await statusAt(guard, { ...headers, host: 'consilium.example' })).toBe(200);
  });

  it('asks for keys from when the first is made, even if their file is then damaged or goes', async () => {
    const { keys, open } = setUp();
    const guard = open();
    keys.create('a', ['read']);
    expect(await statusAt(guard, {})).toBe(401);
    writeFileSync(keys.file, 'damaged');
    expect(await statusAt(guard, { authorization: 'Bearer any' })).toBe(503);
    rmSync(keys.file);
    expect(await statusAt(guard, {})).toBe(401);
  });

  it("limits each key apart, and never charges a stranger's requests to one", async () => {
    const { keys, open } = setUp({ requestsPerSecond: 0.001 });
    const [a, b] = ['a', 'b'].map((name) => ({ authorization: `Bearer ${keys.create(name, ['read'])}` }));
    const guard = open();
    const statuses = [];
    for (const headers of [{}, {}, a, a, b]) statuses.push(await statusAt(guard, headers));
    expect(statuses).toEqual([401, 429, 200, 429, 200]);
  });
});

describe('the rate limiter', () => {
  it('never allows more than the burst and the rate, and allows a request after the wait that it names', () => {
    fc.assert(
      fc.property(fc.integer({ min: 1, max: 20 }), fc.array(fc.nat(80), { size: 'large' }), (perSecond, gaps) => {
        const limiter = new RateLimiter(perSecond);
        let [now, allowed] = [0, 0];
        for (const gap of gaps) if (limiter.take('a', (now += gap)) === 0) allowed++;
        expect(allowed).toBeLessThanOrEqual(perSecond * (2 + now / 1000));
        expect(limiter.take('a', now + limiter.take('a', now) * 1000 + 1000 / perSecond)).toBe(0);
      }),
    );
  });
});
