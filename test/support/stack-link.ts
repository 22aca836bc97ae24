import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

export type FreezableLink = Awaited<ReturnType<typeof freezableLink>>;

/** A TCP link to a test server that can be frozen: nothing passes, not even a close, and yet both ends stay connected. */
export async function freezableLink(serverUrl: string) {
  const target = new URL(serverUrl);
  const sockets = new Set<Socket>();
  let held: (() => void)[] | undefined;
  const pass = (step: () => void) => (held ? held.push(step) : step());
  const forward = (from: Socket, to: Socket) => {
    sockets.add(from);
    from.on('data', (bytes) => pass(() => to.write(bytes)));
    from.on('error', () => undefined).on('close', () => pass(() => (sockets.delete(from), to.end())));
  };
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ host: target.hostname, port: Number(target.port), noDelay: true });
    forward(client, upstream);
    forward(upstream, client);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    url: Object.assign(new URL(serverUrl), { host: `127.0.0.1:${(server.address() as AddressInfo).port}` }).href,
    freeze: () => void (held ??= []),
    thaw() {
      const steps = held ?? [];
      held = undefined;
      for (const step of steps) step();
    },
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
