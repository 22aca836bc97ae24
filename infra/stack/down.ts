import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { checkout } from './host';
import { LocalStack } from './local-stack';

async function main(): Promise<void> {
  const { values } = parseArgs({ options: { purge: { type: 'boolean' } } });
  const stack = LocalStack.find(LocalStack.folderOf('dev'));
  if (!stack) return console.log('This checkout has no stack.');
  if (values.purge) {
    await stack.destroy();
    rmSync(join(checkout, '.stack'), { recursive: true, force: true });
    console.log('Stopped, and the data is deleted.');
  } else {
    await stack.down();
    console.log('Stopped. The data is kept; `npm run stack:down -- --purge` deletes it.');
  }
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
