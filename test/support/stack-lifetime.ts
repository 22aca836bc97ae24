import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { LocalStack } from '../../infra/stack/local-stack';
import { dockerCompose, helm, kcat, prometheusFolder } from '../../infra/stack/programs';
import { projectRoot } from './project-root';

/** Whether the tests of one jest project pass. */
export async function runJest(project: string, chosen: readonly string[]): Promise<boolean> {
  const args = [join(projectRoot, 'scripts', 'jest.js'), ...chosen, '--runInBand', '--selectProjects', project];
  const [status] = await once(spawn(process.execPath, args, { stdio: 'inherit' }), 'exit');
  return status === 0;
}

/** The body of a script: starts new servers, runs the job with the TEST_ variables set, and removes the servers. */
export function withThrowawayStack(name: string, job: (stack: LocalStack) => Promise<boolean>, brokers = 1): void {
  const folder = LocalStack.folderOf(name);
  const destroy = async () => LocalStack.find(folder)?.destroy();
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.once(signal, () => void destroy().finally(() => process.exit(130)));
  }

  async function main(): Promise<boolean> {
    // An earlier run may have been killed before it could clear up.
    await destroy();
    try {
      // Fetched now, so that no download counts against a test's time limit.
      for (const fetchTool of [kcat, prometheusFolder, dockerCompose, helm]) await fetchTool();
      const stack = await LocalStack.findOrCreate(folder, brokers);
      console.error('Starting PostgreSQL, Kafka and Elasticsearch...');
      await stack.up();
      Object.assign(process.env, stack.testEnvironment);
      return await job(stack);
    } finally {
      await destroy();
    }
  }

  main().then(
    (passed) => process.exit(passed ? 0 : 1),
    (error) => {
      console.error(error);
      process.exit(1);
    },
  );
}
