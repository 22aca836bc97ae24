import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { projectRoot } from './project-root';

const folder = resolve(projectRoot, process.env.TEST_DATASETS ?? '../shared/data');

/** The path of a public data set. These are kept outside the repository; TEST_DATASETS names their folder. */
export function dataset(...parts: string[]): string {
  return join(folder, ...parts);
}

export const hasDatasets = existsSync(folder);

/** Like `describe`, but visibly skipped where the data sets are missing. */
export function describeWithDatasets(name: string, tests: () => void): void {
  if (hasDatasets) describe(name, tests);
  else describe.skip(`${name} (no data sets in ${folder})`, tests);
}
