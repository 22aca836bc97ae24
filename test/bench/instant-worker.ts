// Consilium's side of the comparison, in a process of its own like each peer: RECORDING COUNT CONCURRENCY.
import { loadSettings, openPlatform } from '#product';
import { startStages } from '#stages';
import { tuneV8 } from '../../apps/cli/src/tune-v8';
import { secondsOf } from './figures';
import { ALL_EFFECTS, answerInstantly, copiesOf, deliberateAll, readRecording } from './recording';

async function main([file = '', count, concurrency]: string[]): Promise<void> {
  const recording = readRecording(file);
  tuneV8();
  const platform = openPlatform(loadSettings());
  answerInstantly(platform, recording, ALL_EFFECTS);
  const stages = await startStages(platform);
  const run = (cases: number) => deliberateAll(platform, copiesOf(recording, cases), Number(concurrency));
  await run(Number(count) / 4);
  const seconds = await secondsOf(() => run(Number(count)));
  await stages.stop();
  await platform.close();
  console.log(JSON.stringify({ seconds }));
}

void main(process.argv.slice(2));
