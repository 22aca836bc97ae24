import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { NODE_FLAGS } from '#test/cli';
import { call, until } from '#test/gateway';
import { projectRoot } from '#test/project-root';
import { inFolder } from '#test/read-input';

it("serves a moving ward, whatever the user's settings say, and leaves nothing behind", async () => {
  await inFolder({ 'consilium.yaml': 'not: [a setting' }, async (folder) => {
    const env = { ...process.env, TMPDIR: folder, CONSILIUM_DATA_DIR: join(folder, 'own'), CONSILIUM_MAX_OPEN: 'no' };
    const child = spawn(process.execPath, [...NODE_FLAGS, join(projectRoot, 'dist/infra/ward/run.js')], {
      cwd: folder,
      env,
    });
    const exit = once(child, 'exit');
    let printed = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (printed += text));
    try {
      await until(() => child.exitCode !== null || printed.includes('Ctrl+C'));
      expect(printed).toMatch(/The ward board is at http:/);
      const url = new URL(/http:\S+/.exec(printed)![0]).origin;
      const stays = async () => (await call(url, '/v1/stays')).json.rows;
      const { caseId, hour } = await until(async () => (await stays()).find((it) => it.bed === '2' && it.hour > 0));
      await until(async () => (await stays()).some((it) => it.caseId === caseId && it.hour > hour));
      expect(await stays()).toHaveLength(12);
    } finally {
      child.kill('SIGINT');
    }
    expect(await exit).toEqual([0, null]);
    expect(readdirSync(folder).filter((name) => /^(own|\.?consilium)/.test(name))).toEqual(['consilium.yaml']);
  });
});
