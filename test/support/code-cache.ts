// Preloaded into the commands that a test starts. Finding and compiling their 2,000 modules is a third of their work,
// and Node 20 has no compile cache. So each command leaves V8's bytecode in the run's folder for the next.
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import NodeModule from 'node:module';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { Script } from 'node:vm';
import { tuneV8 } from '../../apps/cli/src/tune-v8';
import { delayWasmOptimising } from '../../libs/event-log/src/embedded/engine';
import { projectRoot } from './project-root';

interface Cache {
  /** What a folder's modules get for a name. */
  readonly paths: Map<string, string>;
  readonly modules: Map<string, { readonly source: string; readonly cachedData?: Buffer }>;
}

/** A script can hold neither a dynamic import nor a shebang. */
const NEEDS_NODES_LOADER = /^#!|\bimport\(/;

// V8 refuses bytecode that was made under other flags, and a command sets these midway.
tuneV8();
delayWasmOptimising();

const Module = NodeModule as any;
const file = join(process.env.TEST_RUN_FOLDER!, 'code-cache');
const cache: Cache = existsSync(file) ? deserialize(readFileSync(file)) : { paths: new Map(), modules: new Map() };
const added = new Map<string, { source: string; script: Script }>();

const resolve = Module._resolveFilename;
Module._resolveFilename = (name: string, parent: any, isMain: boolean, options?: object): string => {
  if (options || !parent?.path?.startsWith(projectRoot)) return resolve(name, parent, isMain, options);
  const key = `${parent.path}\0${name}`;
  if (!cache.paths.has(key)) cache.paths.set(key, resolve(name, parent, isMain));
  return cache.paths.get(key)!;
};

function run(module: any, filename: string, source: string, cachedData?: Buffer): void {
  const script = new Script(source, { filename, cachedData });
  if (!cachedData) added.set(filename, { source, script });
  const require = Object.assign((name: string) => module.require(name), {
    resolve: (name: string, options?: object) => Module._resolveFilename(name, module, false, options),
    cache: Module._cache,
  });
  script.runInThisContext().call(module.exports, module.exports, require, module, filename, module.path);
}

const load = Module._extensions['.js'];
Module._extensions['.js'] = (module: any, filename: string): void => {
  const known = cache.modules.get(filename);
  if (known) return run(module, filename, known.source, known.cachedData);
  const compile = module._compile.bind(module);
  module._compile = (source: string, _: string, format?: string) =>
    format === 'module' || NEEDS_NODES_LOADER.test(source) || !filename.startsWith(projectRoot)
      ? compile(source, filename, format)
      : run(module, filename, Module.wrap(source));
  load(module, filename);
};

// By now the bytecode includes the functions that ran.
process.on('exit', () => {
  if (added.size === 0) return;
  for (const [filename, { source, script }] of added)
    cache.modules.set(filename, { source, cachedData: script.createCachedData() });
  const draft = `${file}.${randomUUID()}`;
  writeFileSync(draft, serialize(cache));
  renameSync(draft, file);
});
