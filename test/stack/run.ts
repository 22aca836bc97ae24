// `npm run test:stack [-- JEST ARGUMENTS]`: the `stack` tests, on servers that exist for this run alone.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { projectRoot } from '#test/project-root';
import { withThrowawayStack } from '#test/stack-lifetime';

withThrowawayStack('test', async () => {
  const args = [join(projectRoot, 'scripts', 'jest.js'), ...process.argv.slice(2)];
  const jest = spawn(process.execPath, [...args, '--runInBand', '--selectProjects', 'stack'], { stdio: 'inherit' });
  const [status] = await once(jest, 'exit');
  return status === 0;
});
