import { join } from 'node:path';
import { runInThisContext } from 'node:vm';
import { projectRoot } from './project-root';

/** Node's own `require`, which loads an ES module where jest's does not. */
export const realRequire: (name: string) => any = runInThisContext('process')
  .getBuiltinModule('node:module')
  .createRequire(join(projectRoot, 'package.json'));
