import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { SCHEMAS_FOLDER, schemaDocuments } from './documents';

async function main(): Promise<void> {
  const documents = Object.entries(schemaDocuments());
  rmSync(join(SCHEMAS_FOLDER, 'events'), { recursive: true, force: true });
  for (const [path, document] of documents) {
    const filepath = join(SCHEMAS_FOLDER, path);
    mkdirSync(dirname(filepath), { recursive: true });
    writeFileSync(filepath, await format(JSON.stringify(document), { ...(await resolveConfig(filepath)), filepath }));
  }
  console.log(`Wrote ${documents.length} files to schemas/.`);
}

void main();
