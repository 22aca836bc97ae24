import { once } from 'node:events';
import type { Command } from 'commander';
import { UsageError } from '#engine';
import type { ConnectionDeclaration, Platform, SettingsFlags } from '#platform';
import { declaredConnections, startConnections, type RunningConnections } from '#platform/runtime/connections';
import type { Health } from '#telemetry';
import { addSettingsOptions, print, withPlatform } from '../common';

const GATEWAY = 'gateway';

const HELP = `
Services:
  gateway    the HTTP API and the console
  intake     cases and observations from Kafka
  evidence, routing, consultation, consensus, fusion
             the stages of the mortality workflow
  diagnosis, board
             the other workflows
  mllp, webhook, fhir
             connections to other systems, each once it is set

Every process answers /healthz, /readyz and /metrics. SIGTERM finishes the work in hand; a second signal stops at once.

Examples:
  consilium serve                          everything, on the embedded store
  consilium serve consultation --port 9101 one more replica; needs CONSILIUM_KAFKA_BROKERS`;

type Flags = SettingsFlags & { readonly port?: string; readonly host?: string };

export function register(program: Command): void {
  addSettingsOptions(program.command('serve'))
    .description('run the named services, or all of them with the gateway and console')
    .argument('[service...]')
    .option('--port <port>', 'where to listen; 0 takes a free port (default: 8080 with the gateway, else a free one)')
    .option('--host <address>', 'where to listen (default: 127.0.0.1)')
    .addHelpText('after', HELP)
    .action(async (services: string[], flags: Flags) => {
      const hasGateway = services.length === 0 || services.includes(GATEWAY);
      const port = flags.port ?? (hasGateway ? undefined : '0');
      const set = [
        ...(port === undefined ? [] : [`gateway.port=${port}`]),
        ...(flags.host === undefined ? [] : [`gateway.host=${flags.host}`]),
      ];
      const settings = { ...flags, set: [...(flags.set ?? []), ...set] };
      await withPlatform(settings, { mode: 'service' }, (platform) => serve(platform, services));
    });
}

interface Services {
  readonly hasGateway: boolean;
  readonly stages: readonly string[];
  readonly connections: readonly ConnectionDeclaration[];
}

async function chooseServices(platform: Platform, asked: readonly string[]): Promise<Services> {
  const { serviceNames } = await import('#stages');
  const stages = serviceNames(platform);
  const declared = declaredConnections(platform.workflows);
  const connections = declared.filter((connection) => connection.isSet(platform.settings));
  if (asked.length === 0) return { hasGateway: true, stages, connections };

  const known = [GATEWAY, ...stages, ...declared.map(({ name }) => name)];
  const unknown = asked.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new UsageError(`unknown service '${unknown}'. Known: ${known.join(', ')}.`);
  const off = declared.find((connection) => asked.includes(connection.name) && !connections.includes(connection));
  if (off) throw new UsageError(`the service ${off.name} is off. Set ${off.turnedOnBy}.`);
  if (platform.settings.kafka.brokers.length === 0 && stages.some((name) => !asked.includes(name))) {
    throw new UsageError(
      'services in separate processes talk through Kafka. Set CONSILIUM_KAFKA_BROKERS, or name no service to run them all.',
    );
  }
  return {
    hasGateway: asked.includes(GATEWAY),
    stages: stages.filter((name) => asked.includes(name)),
    connections: connections.filter(({ name }) => asked.includes(name)),
  };
}

async function serve(platform: Platform, asked: readonly string[]): Promise<void> {
  const services = await chooseServices(platform, asked);
  const { startStages } = await import('#stages');
  const { telemetry } = await import('#platform/monitoring/telemetry');
  const monitor = await platform.use(telemetry);
  platform.signals.on('warning', (message) => monitor.logger.warn(message));

  // Until the handlers below are set, a signal ends the process at once, which is safe: it has taken no work yet.
  const stages = await startStages(platform, [...services.stages]);
  let connections: RunningConnections | undefined;
  try {
    const stopRequested = nextStopSignal();
    connections = await startConnections(platform, services.connections);
    const { addProblems, addresses } = connections;
    const health = async (): Promise<Health> => addProblems(await stages.health());
    const { host, port } = platform.settings.gateway;
    const server = services.hasGateway
      ? await (await import('#gateway')).startGateway(platform, { health })
      : await (await import('#telemetry')).startProbeServer({ host, port, telemetry: monitor, health });
    const names = [...(services.hasGateway ? [GATEWAY] : []), ...services.stages, ...addresses.keys()];
    for (const [name, address] of addresses) if (address) print(`The service ${name} listens on ${address}`);
    print(`Serving ${names.join(', ')} at ${server.url}`);

    await stopRequested;
    monitor.logger.info('Stopping once the work in hand is done');
    // The entrances go first, so that what they have accepted is still published. Probes answer to the last.
    await connections.stop();
    if (!services.hasGateway) await stages.stop();
    await server.stop();
  } finally {
    await connections?.stop();
    await stages.stop();
  }
}

/** Its handlers are gone after the first signal, so a second has its usual effect. */
async function nextStopSignal(): Promise<void> {
  const handlers = new AbortController();
  await Promise.race(['SIGTERM', 'SIGINT'].map((name) => once(process, name, { signal: handlers.signal })));
  handlers.abort();
}
