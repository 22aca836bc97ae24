// `npm run test:stack`: the `stack` tests and then the short chaos run, on servers that exist for this run alone.
// With arguments, which go to jest, the chaos run is left out.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { projectRoot } from '#test/project-root';
import { withThrowawayStack } from '#test/stack-lifetime';
import { runChaos, SHORT } from '../chaos/chaos';

const chosen = process.argv.slice(2);

withThrowawayStack('test', async (stack) => {
  const args = [join(projectRoot, 'scripts', 'jest.js'), ...chosen, '--runInBand', '--selectProjects', 'stack'];
  const [status] = await once(spawn(process.execPath, args, { stdio: 'inherit' }), 'exit');
  return status === 0 && (chosen.length > 0 || runChaos(stack, SHORT));
});
