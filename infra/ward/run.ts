// npm run ward [-- --port N]
// Serves the console with a moving ward of made-up patients. It reads none of the user's settings, so it reaches no
// database, model or outlet of theirs, and its data folder is a temporary one that goes when it stops.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { messageOf } from '#engine';
import { startGateway } from '#gateway';
import type { Platform } from '#platform';
import { loadSettings, openPlatform } from '#product';
import { startStages } from '#stages';
import { acceptFragment } from '#stay/host/feed';
import { BEDS, DemoWard, readSamples } from '../compose/demo-ward';

const MILLISECONDS_PER_MESSAGE = 1000;

async function play(platform: Platform, stopped: AbortSignal): Promise<void> {
  const ward = new DemoWard(await readSamples(), [], true);
  const send = (): Promise<unknown> => acceptFragment(platform, Buffer.from(JSON.stringify(ward.nextFragment())));
  const stages = await startStages(platform);
  try {
    const gateway = await startGateway(platform, { health: stages.health });
    for (let bed = 0; bed < BEDS; bed++) await send();
    console.log(`The ward board is at ${gateway.url}/#/ward`);
    console.log('Its patients are made up, and their hours pass in seconds. Press Ctrl+C to stop. Nothing is kept.');
    while (!stopped.aborted) await Promise.all([send(), sleep(MILLISECONDS_PER_MESSAGE)]);
    await gateway.stop();
  } finally {
    await stages.stop();
  }
}

async function main(): Promise<void> {
  const { values } = parseArgs({ options: { port: { type: 'string', default: '0' } } });
  const stopping = new AbortController();
  // npm passes on the signal that the terminal has sent already, so it comes twice.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stopping.abort());

  const folder = mkdtempSync(join(tmpdir(), 'consilium-ward-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  // The settings file and the data folder are looked for in the working folder.
  process.chdir(folder);
  const platform = openPlatform(loadSettings({ set: [`gateway.port=${values.port}`, 'logLevel=warn'] }, {}), 'service');
  console.log('Admitting the first patients…');
  await play(platform, stopping.signal).finally(() => platform.close());
}

main().catch((error: unknown) => {
  console.error(messageOf(error));
  process.exit(1);
});
