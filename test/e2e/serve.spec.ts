import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { WITHOUT_ENCODER, workspace, type Workspace } from '#test/cli';
import { projectRoot } from '#test/project-root';
import { eventually } from '#test/stack';
import { Service } from '#test/stack-service';

let cli: Workspace;
beforeAll(async () => (cli = await workspace(WITHOUT_ENCODER)));

describe('serve, with no server to talk to', () => {
  it('runs every stage and the gateway, and ends well on SIGTERM', async () => {
    const service = new Service('serve', cli.spawn(['serve', '--port', '0']));
    try {
      await service.ready();
      const body = readFileSync(join(projectRoot, 'assets/samples/synthetic-septic-shock.json'));
      const posted = await fetch(`${service.url}/v1/cases`, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body,
      });
      expect(posted.status).toBe(202);
      const listed = async () => (await fetch(`${service.url}/v1/deliberations`)).text();
      await eventually('the result', async () => (await listed()).includes('"completed"'), { limitMs: 100_000 });
    } finally {
      await service.stop('SIGTERM');
    }
    expect(await service.exited).toBe(0);
  });

  it.each([
    [['serve', 'evidnce'], /unknown service 'evidnce'. Known: gateway, intake, evidence/],
    [['serve', 'evidence'], /Set CONSILIUM_KAFKA_BROKERS/],
    [['dead-letter', 'list'], /Set CONSILIUM_KAFKA_BROKERS/],
    [['dead-letter', 'redrive'], /or give --all/],
  ])('refuses %j', async (args, message) => {
    expect(await cli.run(args)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  });
});
