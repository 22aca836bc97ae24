// Runs jest with Node's flags, on any shell.
const { spawnSync } = require('node:child_process');

const flags = [
  // For PGlite's dynamic imports.
  '--experimental-vm-modules',
  '--disable-warning=ExperimentalWarning',
  // Optimised code lasts for one test file only, so V8 waits nine times as long to make any. Later Nodes lack the flag.
  ...(process.version.startsWith('v20.') ? ['--interrupt-budget=600000'] : []),
  // Fewer garbage collections.
  '--min-semi-space-size=16',
  '--max-semi-space-size=64',
];
const { status } = spawnSync(process.execPath, [...flags, require.resolve('jest/bin/jest'), ...process.argv.slice(2)], {
  stdio: 'inherit',
});
process.exitCode = status ?? 1;
