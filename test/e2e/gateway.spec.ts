import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { WITHOUT_ENCODER, workspace } from '#test/cli';
import { call, serve } from '#test/gateway';
import { projectRoot } from '#test/project-root';

const sample = JSON.parse(readFileSync(join(projectRoot, 'assets/samples/synthetic-septic-shock.json'), 'utf8'));
const short = (caseId) => ({ ...sample, caseId, observations: sample.observations.slice(0, 12) });
let cli, server;

// Inside a block, so that everything stops before its scratch folder is removed.
describe('a running gateway', () => {
  beforeAll(async () => {
    cli = await workspace(WITHOUT_ENCODER);
    server = await serve(cli);
  });
  afterAll(() => server?.stop());

  describe('submit', () => {
    it('finds the gateway of its data folder, waits for each result, and goes on past a bad case', async () => {
      const input = [short('a'), { caseId: 'bad' }, short('b')].map((each) => JSON.stringify(each)).join('\n');
      const { status, lines, stderr } = await cli.run(['submit', '-', '--wait', '--format', 'jsonl'], { input });
      expect(lines.map(({ caseId, status }) => `${caseId} ${status}`).sort()).toEqual([
        'a completed',
        'b completed',
        'bad rejected',
      ]);
      const first = lines.find(({ caseId }) => caseId === 'a');
      expect(first.risk).toBeGreaterThan(0);
      expect(first).toEqual((await call(server.url, '/v1/deliberations/a')).json);
      expect([status, stderr]).toEqual([1, expect.stringContaining(server.url)]);
    });

    it('sends no faster than --rate', async () => {
      const file = cli.write('three.json', ['r1', 'r2', 'r3'].map(short));
      const startedAt = Date.now();
      const { status, lines } = await cli.run([
        'submit',
        file,
        '--rate',
        '1',
        '--url',
        server.url,
        '--format',
        'jsonl',
      ]);
      expect([status, lines.map((line) => line.status)]).toEqual([0, ['submitted', 'submitted', 'submitted']]);
      const { rows } = (await call(server.url, '/v1/deliberations?caseId=r3')).json;
      expect(Date.parse(rows[0].openedAt) - startedAt).toBeGreaterThanOrEqual(2000);
    });

    it('plays a file as a live feed, which ends with the risk of the whole case', async () => {
      const file = cli.write('live.json', short('live'));
      const { status, lines } = await cli.run([
        'submit',
        file,
        '--live',
        '--speed',
        '1000000',
        '--wait',
        '--format',
        'jsonl',
      ]);
      expect(status).toBe(0);
      expect(lines[0].risk).toBe((await call(server.url, '/v1/deliberations/a')).json.risk);
      expect((await call(server.url, '/v1/deliberations?workflow=stay')).json.rows).toMatchObject([{ caseId: 'live' }]);
    });
  });

  describe('keys', () => {
    it('turn on in a running gateway, give a role, and can be revoked', async () => {
      const key = (await cli.run(['keys', 'create', 'ward 4', '--role', 'submit'])).stdout.trim();
      const refused = await cli.run(['submit', 'live.json']);
      expect([refused.status, refused.stderr]).toEqual([2, expect.stringContaining('CONSILIUM_GATEWAY_API_KEY')]);
      expect((await cli.run(['submit', 'live.json'], { env: { CONSILIUM_GATEWAY_API_KEY: key } })).status).toBe(0);
      expect((await call(server.url, '/v1/deliberations', { key })).status).toBe(403);

      await cli.run(['keys', 'revoke', 'ward 4']);
      expect((await call(server.url, '/v1/cases', { key, body: short('late') })).status).toBe(401);
      const { lines } = await cli.run(['keys', 'list', '--format', 'jsonl']);
      expect(lines).toEqual([
        {
          name: 'ward 4',
          roles: ['submit'],
          state: 'revoked',
          createdAt: expect.any(String),
          revokedAt: expect.any(String),
        },
      ]);
      expect(server.stderr()).not.toContain(key);
    });
  });

  it('stops cleanly, after which submit says how to start it', async () => {
    expect(await server.stop()).toBe(0);
    const { status, stderr } = await cli.run(['submit', 'live.json', '--url', server.url]);
    expect([status, stderr]).toEqual([2, expect.stringContaining('consilium serve')]);
  });
});
