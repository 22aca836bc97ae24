// Makes the folder that holds a run's temporary files and its commands' code cache, until jest exits.
const { existsSync, mkdtempSync, rmSync, statfsSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { emptyLog } = require('../../dist/test/support/data-folder');

/** Each data folder is a thousand files, and a disk is slow to sync and to remove them. */
const MEMORY = '/dev/shm';
/** A container's is often far smaller. */
const BYTES_NEEDED = 2e9;

function hasRoomInMemory() {
  if (!existsSync(MEMORY)) return false;
  const { bavail, bsize } = statfsSync(MEMORY);
  return bavail * bsize > BYTES_NEEDED;
}

module.exports = async () => {
  const folder = mkdtempSync(join(hasRoomInMemory() ? MEMORY : tmpdir(), 'consilium-run-'));
  process.env.TEST_RUN_FOLDER = process.env.TMPDIR = folder;
  process.on('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
  // Otherwise every worker would begin by making it.
  await emptyLog();
};
