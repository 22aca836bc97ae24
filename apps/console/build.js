// Bundles the console into dist/apps/console. scripts/build.js runs it on every build.
const fs = require('node:fs');
const path = require('node:path');

const root = path.join(__dirname, '..', '..');
const output = path.join(root, 'dist', 'apps', 'console');
/** The files that went into the last bundle. They include those of libs/. */
const inputsFile = path.join(output, '.inputs.json');
const COPIED = ['index.html', 'icon.svg'].map((name) => path.join(__dirname, name));

const changedAt = (file) => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;

function isFresh() {
  if (!fs.existsSync(inputsFile)) return false;
  const builtAt = changedAt(inputsFile);
  return JSON.parse(fs.readFileSync(inputsFile, 'utf8')).every((file) => changedAt(path.join(root, file)) < builtAt);
}

// A running gateway may serve a file meanwhile, so it must never be half written.
function write(file, contents) {
  fs.writeFileSync(`${file}.${process.pid}`, contents);
  fs.renameSync(`${file}.${process.pid}`, file);
}

function build() {
  const { outputFiles, metafile } = require('esbuild').buildSync({
    absWorkingDir: root,
    entryPoints: { console: path.join(__dirname, 'src', 'main.tsx') },
    outdir: output,
    bundle: true,
    minify: true,
    format: 'esm',
    target: 'es2022',
    conditions: ['source'],
    banner: {
      js: '/* Includes Preact (Jason Miller) and eventsource-parser (Espen Hovlandsdal), both MIT-licensed. */',
    },
    metafile: true,
    write: false,
    logLevel: 'silent',
  });
  fs.mkdirSync(output, { recursive: true });
  for (const file of outputFiles) write(file.path, file.contents);
  for (const file of COPIED) write(path.join(output, path.basename(file)), fs.readFileSync(file));
  const own = [__filename, ...COPIED].map((file) => path.relative(root, file));
  write(inputsFile, JSON.stringify([...own, ...Object.keys(metafile.inputs)]));
}

if (!isFresh()) build();
