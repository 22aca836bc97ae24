import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { projectRoot } from './project-root';

/** What Debezium, Kafka Connect and Confluent's serializers wrote. `make/make.py` beside it has the rows. */
export const STREAMS = JSON.parse(readFileSync(join(projectRoot, 'test/fixtures/streams/messages.json'), 'utf8'));

export const LAB_MAPPING = `
columns: { nr: result_id, fall: case_id, analyt: variable, wert: value, abnahme: time }
variables: { LAC: lactate }
timezone: Europe/Berlin
`;

/** Answers as a Schema Registry that holds the fixtures' schemas. While `fault` is set, it answers with that status. */
export async function scriptedRegistry() {
  const server = createServer((request, response) => {
    registry.requests.push(request);
    const found = { ...STREAMS.registry, '/schemas/types': ['JSON', 'PROTOBUF', 'AVRO'] }[request.url!];
    if (registry.fault) response.writeHead(registry.fault, { location: '/elsewhere' }).end('<html>Sorry</html>');
    else response.writeHead(found ? 200 : 404).end(JSON.stringify(found ?? { error_code: 40403 }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const registry = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    fault: 0,
    requests: [] as { url?: string; headers: Record<string, unknown> }[],
    close: () => server.close().closeAllConnections(),
  };
  return registry;
}
