import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { connectionLost, type Access, type GuestCall, type HolderReply, type Loan, type QueryAnswer } from './access';
import type { Address } from './folder-lock';
import { receiveFrames, sendFrame } from './frames';

/** The embedded database, through the process that holds its folder. */
export class GuestAccess implements Access {
  private readonly pending = new Map<number, (reply: Omit<HolderReply, 'id'>) => void>();
  private nextId = 0;

  private constructor(private readonly socket: Socket) {
    receiveFrames<HolderReply>(socket, (reply) => this.pending.get(reply.id)?.(reply));
    socket.on('error', () => socket.destroy());
    socket.on('close', () => this.pending.forEach((settle) => settle({ error: connectionLost() })));
  }

  /** Undefined where the holder no longer listens. */
  static async connect({ port, token }: Address): Promise<GuestAccess | undefined> {
    const socket = connect({ port, host: '127.0.0.1', noDelay: true });
    try {
      await once(socket, 'connect');
    } catch {
      return undefined;
    }
    socket.write(token);
    return new GuestAccess(socket);
  }

  get isOpen(): boolean {
    return !this.socket.destroyed;
  }

  async borrow(): Promise<Loan> {
    await this.ask({ call: 'borrow' });
    return {
      query: (sql, parameters) => this.ask<QueryAnswer>({ call: 'query', sql, parameters }),
      release: () => void this.ask({ call: 'return' }).catch(() => undefined),
    };
  }

  tryClaim(name: string): Promise<boolean> {
    return this.ask({ call: 'claim', name });
  }

  async release(name: string): Promise<void> {
    await this.ask({ call: 'release', name }).catch(() => undefined);
  }

  close(): Promise<void> {
    this.socket.destroy();
    return Promise.resolve();
  }

  private ask<Value>(request: GuestCall): Promise<Value> {
    if (!this.isOpen) return Promise.reject(connectionLost());
    const id = this.nextId++;
    return new Promise((resolve, reject) => {
      this.pending.set(id, ({ value, error }) => {
        this.pending.delete(id);
        if (error) reject(Object.assign(new Error(error.message), { code: error.code }));
        else resolve(value as Value);
      });
      sendFrame(this.socket, { ...request, id });
    });
  }
}
