import { Command, InvalidArgumentError } from 'commander';
import { messageOf } from '#engine';
import { SCRIPTED_MODEL, ScriptedEndpoint, type EndpointOptions } from './endpoint';

function amount(text: string): number {
  if (!(Number(text) >= 0)) throw new InvalidArgumentError('Expected a number from 0 up.');
  return Number(text);
}

async function main(): Promise<void> {
  const options = new Command('scripted-model')
    .description('An OpenAI-compatible endpoint that makes up valid answers, for demos and load tests.')
    .option('--host <host>', 'address to listen on', '127.0.0.1')
    .option('--port <port>', '0 takes a free port', amount, 8000)
    .option('--delay-ms <ms>', 'time to each answer', amount, 0)
    .option('--failure-rate <share>', 'share of calls that get a 503', amount, 0)
    .option('--invalid-rate <share>', 'share of answers that are not JSON', amount, 0)
    .parse()
    .opts<EndpointOptions>();
  const endpoint = await ScriptedEndpoint.start({ ...options, keepCalls: false });
  console.log(JSON.stringify({ url: endpoint.url, model: SCRIPTED_MODEL }));
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void endpoint.stop());
}

main().catch((error: unknown) => {
  console.error(messageOf(error));
  process.exitCode = 2;
});
