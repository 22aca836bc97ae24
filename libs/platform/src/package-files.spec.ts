import { readdirSync } from 'node:fs';
import { packageFile, readPrompts } from './package-files';

// A scripted model answers from the schema, so no other test would miss a prompt's text.
it.each(readdirSync(packageFile('prompts')))('ships no empty prompt for %s', (workflow) => {
  expect(Object.entries(readPrompts(workflow)).filter(([, text]) => text.trim() === '')).toEqual([]);
});
