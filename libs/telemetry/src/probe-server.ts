import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf, UsageError } from '#engine';
import type { Telemetry } from './telemetry';

export interface Health {
  /** False where only a restart will help. */
  readonly live: boolean;
  readonly ready: boolean;
  readonly problems: readonly string[];
}

export interface ProbeServerOptions {
  readonly host: string;
  /** 0 takes a free port. */
  readonly port: number;
  readonly telemetry: Telemetry;
  health(): Health | Promise<Health>;
}

export interface ProbeServer {
  readonly url: string;
  stop(): Promise<void>;
}

async function answer(
  path: string,
  options: ProbeServerOptions,
): Promise<[status: number, type: string, body: string]> {
  if (path === '/metrics') return [200, options.telemetry.contentType, await options.telemetry.scrape()];
  if (path !== '/healthz' && path !== '/readyz')
    return [404, 'text/plain', 'Not found. Try /metrics, /healthz or /readyz.\n'];
  const health = await options.health();
  return [(path === '/healthz' ? health.live : health.ready) ? 200 : 503, 'application/json', JSON.stringify(health)];
}

/** Serves /metrics, /healthz and /readyz for a service that has no gateway. */
export async function startProbeServer(options: ProbeServerOptions): Promise<ProbeServer> {
  const { host, port, telemetry } = options;
  const server = createServer((request, response) => {
    if (request.method !== 'GET' && request.method !== 'HEAD')
      return void response.writeHead(405, { allow: 'GET, HEAD' }).end();
    answer(request.url?.split('?')[0] ?? '', options).then(
      ([status, type, body]) =>
        response.writeHead(status, { 'content-type': type, 'cache-control': 'no-store' }).end(body),
      (error: unknown) => {
        telemetry.logger.error({ err: error }, 'A probe could not be answered');
        response.writeHead(503).end();
      },
    );
  });
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw new UsageError(`Cannot listen on ${host}:${port} (${messageOf(error)}). Choose another port with --port.`);
  }
  return {
    url: `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async stop() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
