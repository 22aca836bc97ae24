import { once } from 'node:events';
import { createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import { createServer as createTlsServer, type SecureContextOptions } from 'node:tls';
import { settlesWithin } from '#bus';
import { messageOf } from '#engine';
import type { MllpSettings } from './settings';
import { framed, FrameReader, NotMllpError, type Frame } from './frames';

const HANDSHAKE_MS = 10_000;
/** How long a sender has to read its last answer, once the connection is being closed. */
const FAREWELL_MS = 2000;

export const DROP_REASONS = ['idle', 'limit', 'tls', 'not_mllp'] as const;

export interface Reply {
  readonly messages: readonly Buffer[];
  readonly hangsUp: boolean;
}

export interface Handlers {
  receive(frame: Frame): Promise<Reply>;
  onDrop(reason: (typeof DROP_REASONS)[number], sender?: string, cause?: string): void;
}

/** Hands on the frames of each connection one at a time, so that their order holds and a fast sender has to wait. */
export class MllpListener {
  private readonly server: Server;
  private readonly sockets = new Set<Socket>();
  private readonly busy = new Set<Socket>();
  private isStopping = false;

  constructor(
    private readonly settings: Omit<MllpSettings, 'wards'>,
    tls: SecureContextOptions | undefined,
    private readonly handlers: Handlers,
  ) {
    const options = { noDelay: true, keepAlive: true, keepAliveInitialDelay: 60_000 };
    const converse = (socket: Socket): void => void this.converse(socket);
    this.server = tls
      ? createTlsServer({ ...options, ...tls, requestCert: tls.ca !== undefined, handshakeTimeout: HANDSHAKE_MS })
          .on('secureConnection', converse)
          .on('tlsClientError', (error, socket) => {
            handlers.onDrop('tls', socket.remoteAddress, String(socket.authorizationError ?? messageOf(error)));
            socket.destroy();
          })
      : createServer(options, converse);
    this.server.maxConnections = settings.maxConnections;
    this.server.on('drop', (dropped) => handlers.onDrop('limit', dropped?.remoteAddress));
  }

  get connections(): number {
    return this.sockets.size;
  }

  async listen(): Promise<AddressInfo> {
    await once(this.server.listen(this.settings.port, this.settings.host), 'listening');
    // Such as running out of file handles, which loses one connection and not the others.
    this.server.on('error', (error) => this.handlers.onDrop('limit', undefined, messageOf(error)));
    return this.server.address() as AddressInfo;
  }

  /** Answers the messages in hand. Those behind them have had no answer, so their senders send them again. */
  async stop(limitMs: number): Promise<void> {
    this.isStopping = true;
    const closed = new Promise((resolve) => this.server.close(resolve));
    for (const socket of this.sockets) if (!this.busy.has(socket)) hangUp(socket);
    await settlesWithin(limitMs, closed);
    for (const socket of this.sockets) socket.destroy();
  }

  private async converse(socket: Socket): Promise<void> {
    // A sender may close its own side, and then wait for its answers.
    socket.allowHalfOpen = true;
    const frames = new FrameReader(this.settings.maxFrameBytes);
    // Only a whole message counts, or a trickle of bytes could hold a connection for ever.
    const idle = setTimeout(() => {
      if (this.busy.has(socket)) return;
      this.handlers.onDrop('idle', socket.remoteAddress);
      socket.destroy();
    }, this.settings.idleSeconds * 1000);
    this.sockets.add(socket);
    socket.on('error', () => undefined).once('close', () => this.sockets.delete(socket));
    try {
      for await (const chunk of socket.iterator({ destroyOnReturn: false })) {
        for (const frame of frames.read(chunk as Buffer)) {
          if (this.isStopping) return;
          this.busy.add(socket);
          const { messages, hangsUp } = await this.handlers.receive(frame).finally(() => this.busy.delete(socket));
          idle.refresh();
          for (const message of messages) await new Promise((written) => socket.write(framed(message), written));
          if (hangsUp || this.isStopping) return;
        }
      }
    } catch (error) {
      // Any other error is the connection's own end.
      if (error instanceof NotMllpError) this.handlers.onDrop('not_mllp', socket.remoteAddress, error.message);
    } finally {
      clearTimeout(idle);
      hangUp(socket);
    }
  }
}

/** Closing with bytes unread would reset the connection, and could lose the last answer. */
function hangUp(socket: Socket): void {
  socket.end().resume();
  setTimeout(() => socket.destroy(), FAREWELL_MS).unref();
}
