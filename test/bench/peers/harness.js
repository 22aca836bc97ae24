// What each peer shares: RECORDING COUNT CONCURRENCY, with the database in CONSILIUM_DATABASE_URL.
const { readFileSync } = require('node:fs');

const [file, count, concurrency] = process.argv.slice(2);
const recording = JSON.parse(readFileSync(file, 'utf8'));
let started = 0;

async function runMany(cases, runOne) {
  const end = started + cases;
  const lane = async () => {
    while (started < end) await runOne({ ...recording.input, caseId: `copy-${++started}` });
  };
  await Promise.all(Array.from({ length: Number(concurrency) }, lane));
}

/** Warms up, times the run, and ends the process. */
async function measure(runOne) {
  await runMany(Number(count) / 4, runOne);
  const startedAt = performance.now();
  await runMany(Number(count), runOne);
  console.log(JSON.stringify({ seconds: (performance.now() - startedAt) / 1000 }));
  process.exit(0);
}

module.exports = { phases: recording.phases, databaseUrl: process.env.CONSILIUM_DATABASE_URL, measure };
