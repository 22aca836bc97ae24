// Compiles what changed into dist/. Types are checked apart, by `npm run typecheck`.
const { transformFileSync } = require('@swc/core');
const fs = require('node:fs');
const path = require('node:path');
const { projects } = require('../nest-cli.json');
const withSharedShapes = require('./shared-shapes');
const swcOptions = require('./swc-options');

const root = path.join(__dirname, '..');
const rootsOf = (isWanted) =>
  Object.values(projects)
    .filter(isWanted)
    .map((project) => project.root);
const SOURCE_FOLDERS = [...rootsOf(({ layer }) => layer !== 'browser'), 'infra', 'test'];

function* filesUnder(base, folder) {
  if (!fs.existsSync(path.join(base, folder))) return;
  for (const entry of fs.readdirSync(path.join(base, folder), { withFileTypes: true })) {
    const file = path.join(folder, entry.name);
    if (!entry.isDirectory()) yield file;
    else if (entry.name !== 'node_modules') yield* filesUnder(base, file);
  }
}

function compile(source) {
  const input = path.join(root, source);
  const output = path.join(root, 'dist', source.replace(/\.ts$/, '.js'));
  const changedAt = fs.statSync(input).mtimeMs;
  if (fs.statSync(output, { throwIfNoEntry: false })?.mtimeMs > changedAt) return;
  const { code } = transformFileSync(input, swcOptions);
  fs.mkdirSync(path.dirname(output), { recursive: true });
  // A running process may load the file meanwhile, so it must never be half written.
  fs.writeFileSync(`${output}.${process.pid}`, withSharedShapes(code));
  fs.renameSync(`${output}.${process.pid}`, output);
}

function attempt(action) {
  try {
    action();
  } catch (error) {
    console.error(error.message ?? error);
    process.exitCode = 1;
  }
}

for (const folder of SOURCE_FOLDERS) {
  for (const file of filesUnder(root, folder)) {
    if (/(?<!\.d|spec)\.ts$/.test(file)) attempt(() => compile(file));
  }
  for (const file of filesUnder(path.join(root, 'dist'), folder)) {
    const orphaned = file.endsWith('.js') && !fs.existsSync(path.join(root, file.replace(/\.js$/, '.ts')));
    if (orphaned) fs.rmSync(path.join(root, 'dist', file), { force: true });
  }
}
for (const folder of rootsOf(({ layer }) => layer === 'browser'))
  attempt(() => require(path.join(root, folder, 'build.js')));
