import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkout } from './host';
import { LocalStack } from './local-stack';

const asExports = (variables: Record<string, string>): string =>
  Object.entries(variables)
    .map(([name, value]) => `export ${name}='${value}'\n`)
    .join('');

async function main(): Promise<void> {
  const stack = await LocalStack.findOrCreate(LocalStack.folderOf('dev'));
  console.error('Starting PostgreSQL, Kafka and Elasticsearch...');
  await stack.up();
  mkdirSync(join(checkout, '.stack'), { recursive: true });
  writeFileSync(join(checkout, '.stack', 'env'), asExports(stack.environment), { mode: 0o600 });
  writeFileSync(join(checkout, '.stack', 'test-env'), asExports(stack.testEnvironment), { mode: 0o600 });
  console.log(`PostgreSQL     ${new URL(stack.postgres.url).host}
Kafka          ${stack.kafka.brokers}
Elasticsearch  ${stack.elasticsearch.url}
Data and logs  ${stack.folder}

Use it:   . .stack/env && node bin/consilium.js serve
Stop it:  npm run stack:down`);
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
