import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

/** Takes spans by OTLP over HTTP, as JSON. */
export async function startCollector() {
  const spans: any[] = [];
  const server = createServer(async (request, response) => {
    const { resourceSpans } = (await json(request)) as any;
    for (const { scopeSpans } of request.url === '/v1/traces' ? resourceSpans : [])
      for (const span of scopeSpans.flatMap((scope: any) => scope.spans)) {
        const pairs = span.attributes.map(({ key, value }: any) => [key, Object.values(value)[0]]);
        spans.push({ ...span, attributes: Object.fromEntries(pairs) });
      }
    response.setHeader('content-type', 'application/json').end('{}');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    spans,
    env: { OTEL_EXPORTER_OTLP_ENDPOINT: address, OTEL_BSP_SCHEDULE_DELAY: '200' },
    stop(): void {
      server.close();
      server.closeAllConnections();
    },
  };
}
