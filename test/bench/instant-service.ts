// `serve SERVICE`, with some kinds of effect answered from a recording: RECORDING KINDS SERVICE.
import { telemetry } from '#platform/monitoring/telemetry';
import { loadSettings, openPlatform } from '#product';
import { startStages } from '#stages';
import { startProbeServer } from '#telemetry';
import { tuneV8 } from '../../apps/cli/src/tune-v8';
import { answerInstantly, readRecording } from './recording';

async function main([file = '', kinds = '', service = '']: string[]): Promise<void> {
  tuneV8();
  const platform = openPlatform(loadSettings(), 'service');
  answerInstantly(platform, readRecording(file), kinds.split(',').filter(Boolean));
  const { health } = await startStages(platform, [service]);
  const { url } = await startProbeServer({
    host: '127.0.0.1',
    port: 0,
    telemetry: await platform.use(telemetry),
    health,
  });
  console.log(url);
}

void main(process.argv.slice(2));
