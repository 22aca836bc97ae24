import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createServer, type AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';
import { createSecureContext, TLSSocket } from 'node:tls';
import { openTestPlatform } from '#test/platform';
import { freshDatabase, servers } from '#test/stack';
import { LocalStack } from '../../infra/stack/local-stack';

it("says what to add for a PostgreSQL with a private authority's certificate, and then connects", async () => {
  const database = await freshDatabase();
  const { keystore, secure } = LocalStack.find(servers.folder)!.kafka;
  const secureContext = createSecureContext({ pfx: readFileSync(keystore), passphrase: secure.password });
  const url = new URL(database.url);
  const port = Number(url.port);
  // Ends TLS in front of the server, as a managed service does.
  const front = createServer((socket) =>
    socket.once('data', () => {
      socket.write('S');
      const client = new TLSSocket(socket, { isServer: true, secureContext });
      pipeline(client, connect(port, url.hostname), client, () => undefined);
    }),
  ).listen(0, '127.0.0.1');
  await once(front, 'listening');
  const ping = async (search: string) => {
    const address = Object.assign(new URL(url), { port: (front.address() as AddressInfo).port, search }).href;
    const platform = await openTestPlatform({}, { CONSILIUM_DATABASE_URL: address });
    await platform
      .log()
      .then((log) => log.ping())
      .finally(() => platform.close());
  };
  try {
    await expect(ping('sslmode=verify-full')).rejects.toThrow(/self.signed certificate.*Add sslrootcert=FILE/);
    await expect(ping(`sslmode=verify-full&sslrootcert=${secure.caFile}`)).resolves.toBeUndefined();
  } finally {
    front.close();
    await database.drop();
  }
});
