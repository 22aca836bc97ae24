const { availableParallelism } = require('node:os');
const { imports } = require('./package.json');

const moduleNameMapper = Object.fromEntries(
  Object.entries(imports).map(([alias, { source }]) => [
    `^${alias.replace('*', '(.*)')}$`,
    source.replace('.', '<rootDir>').replace('*', '$1'),
  ]),
);

const project = (displayName, testMatch, testPathIgnorePatterns = []) => ({
  displayName,
  testMatch: testMatch.map((pattern) => `<rootDir>/${pattern}`),
  testPathIgnorePatterns: ['/node_modules/', ...testPathIgnorePatterns],
  roots: ['apps', 'libs', 'infra', 'test'].map((folder) => `<rootDir>/${folder}`),
  modulePathIgnorePatterns: ['/\\.venv/'],
  testEnvironment: '<rootDir>/test/support/jest-environment.js',
  transform: { '\\.ts$': '<rootDir>/test/support/jest-transform.js' },
  setupFiles: ['<rootDir>/test/support/jest-setup.js'],
  moduleNameMapper: {
    ...moduleNameMapper,
    '^p-map$': '<rootDir>/test/support/jest-p-map.js',
    // A lazy import names the compiled file.
    '^(\\.{1,2}/.*)\\.js$': ['$1.js', '$1'],
  },
});

const withRunFolder = (config) => ({ ...config, globalSetup: '<rootDir>/test/support/jest-run-folder.js' });

module.exports = {
  testSequencer: '<rootDir>/test/support/jest-sequencer.js',
  testTimeout: 120_000,
  // One more than there are cores, since some tests wait for a timer.
  maxWorkers: availableParallelism() + 1,
  workerIdleMemoryLimit: '1500MB',
  projects: [
    withRunFolder(project('unit', ['{apps,libs,infra}/**/*.spec.ts'], ['\\.stack\\.spec\\.ts$'])),
    withRunFolder(project('e2e', ['test/e2e/**/*.spec.ts'])),
    project('console', ['test/console/**/*.spec.ts']),
    project('stack', ['test/stack/**/*.spec.ts', '{apps,libs}/**/*.stack.spec.ts']),
    project('cluster', ['test/cluster/**/*.spec.ts']),
    project('live', ['test/live/**/*.spec.ts']),
  ],
};
