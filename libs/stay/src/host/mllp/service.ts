import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { isRecord, messageOf, UsageError } from '#engine';
import { inputs } from '#mortality/host/inputs';
import { sectionOf, type CheckResult, type DeliberatingHost, type Host, type RunningConnection } from '#platform';
import { isLoopback, readTls } from '#platform/listening';
import { telemetry } from '#platform/monitoring/telemetry';
import { feedWatch } from '../watch/feed-watch';
import { MLLP_SETTINGS, type MllpSettings } from './settings';
import { DROP_REASONS, MllpListener } from './listener';
import { Receiver } from './receiver';

const addressOf = (host: string, port = 0): string => `${host.includes(':') ? `[${host}]` : host}:${port}`;

const cannotListen = ({ host, port }: MllpSettings, error: unknown): UsageError =>
  new UsageError(`mllp cannot listen on ${addressOf(host, port)}: ${messageOf(error)}. Check mllp.host and mllp.port.`);

const exposureOf = ({ host, tlsClientCa }: MllpSettings): string | undefined =>
  isLoopback(host) || tlsClientCa
    ? undefined
    : 'Whoever can reach the MLLP port can send to it. Set mllp.tlsCert, mllp.tlsKey and mllp.tlsClientCa, or keep it behind a firewall.';

export async function start(host: DeliberatingHost): Promise<RunningConnection> {
  const settings = sectionOf(host.settings, MLLP_SETTINGS);
  const monitor = await host.use(telemetry);
  const { logger, inbound } = monitor;
  // A faulty mapping stops the start, and not each message.
  await host.use(inputs);
  const receiver = new Receiver(host, settings, monitor, await host.use(feedWatch));
  const listener = new MllpListener(settings, readTls(MLLP_SETTINGS.name, settings), {
    receive: (frame) => receiver.receive(frame),
    onDrop(reason, sender, cause) {
      inbound.mllpDropped({ reason });
      logger[reason === 'idle' ? 'info' : 'warn']({ reason, sender, cause }, 'An MLLP connection was closed');
    },
  });
  const { address, port } = await listener.listen().catch((error: unknown) => {
    throw cannotListen(settings, error);
  });
  const exposure = exposureOf(settings);
  if (exposure) logger.warn(exposure);
  for (const reason of DROP_REASONS) inbound.mllpDropped({ reason }, 0);
  const unwatch = inbound.mllpConnections(() => [{ value: listener.connections }]);
  return {
    address: addressOf(address, port),
    stop: () => listener.stop(host.settings.kafka.drainSeconds * 1000).finally(unwatch),
  };
}

export async function check(host: Host): Promise<CheckResult[]> {
  const { name } = MLLP_SETTINGS;
  const settings = sectionOf(host.settings, MLLP_SETTINGS);
  const { mapping } = await host.use(inputs);
  const tls = readTls(name, settings);
  const validTo = tls && new Date(new X509Certificate(tls.cert).validTo);
  if (validTo && validTo < new Date()) {
    return [
      { name, ok: false, detail: `its certificate expired on ${validTo.toISOString()}`, fix: 'Renew mllp.tlsCert.' },
    ];
  }
  const facts = [
    `${addressOf(settings.host, settings.port)} ${(await isFree(settings)) ? 'is free' : 'is taken, as it is while mllp runs'}`,
    validTo ? `TLS until ${validTo.toISOString().slice(0, 10)}${tls.ca ? ', with client certificates' : ''}` : 'no TLS',
    settings.wards === 'all' ? 'every ward' : `wards named like an ICU, and ${mapping?.icu.size ?? 0} from the mapping`,
  ];
  return [{ name, ok: true, detail: facts.join('; '), fix: exposureOf(settings) }];
}

async function isFree(settings: MllpSettings): Promise<boolean> {
  const server = createServer().listen(settings.port, settings.host);
  try {
    await once(server, 'listening');
    await once(server.close(), 'close');
    return true;
  } catch (error) {
    if (isRecord(error) && error.code === 'EADDRINUSE') return false;
    throw cannotListen(settings, error);
  }
}
