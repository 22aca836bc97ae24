import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { messageOf } from '#engine';
import { connectionLost, type Access, type GuestCall, type HolderReply, type Loan } from './access';
import type { Address } from './folder-lock';
import { receiveFrames, sendFrame } from './frames';

/** A suspended guest must not keep the one connection from everyone else. */
const IDLE_LOAN_LIMIT_MS = 30_000;

/** Lends the embedded database to other local processes. Only those that can read the data folder know the token. */
export class GuestServer {
  private readonly token = randomBytes(32).toString('hex');
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer({ noDelay: true });

  async listen(): Promise<Address> {
    await once(this.server.listen(0, '127.0.0.1').unref(), 'listening');
    return { port: (this.server.address() as AddressInfo).port, token: this.token };
  }

  lend(access: Access): void {
    this.server.on('connection', (socket) => {
      this.sockets.add(socket);
      socket.on('close', () => this.sockets.delete(socket));
      serveGuest(socket, access, Buffer.from(this.token));
    });
  }

  close(): void {
    this.server.close();
    this.sockets.forEach((socket) => socket.destroy());
  }
}

function serveGuest(socket: Socket, access: Access, token: Buffer): void {
  const claims = new Set<string>();
  let loan: Loan | undefined;
  let idle: NodeJS.Timeout | undefined;

  const answer = async (request: GuestCall): Promise<unknown> => {
    switch (request.call) {
      case 'borrow':
        loan = await access.borrow();
        return undefined;
      case 'query':
        if (!loan) throw connectionLost();
        return loan.query(request.sql, request.parameters);
      case 'return':
        loan?.release();
        return (loan = undefined);
      case 'claim':
        return (await access.tryClaim(request.name)) && Boolean(claims.add(request.name));
      case 'release':
        return claims.delete(request.name) && access.release(request.name);
    }
  };
  const letGo = (): void => {
    clearTimeout(idle);
    loan?.release();
    claims.forEach((name) => void access.release(name));
    claims.clear();
  };
  const reply = (message: HolderReply): void => {
    if (socket.destroyed) return letGo();
    sendFrame(socket, message);
    clearTimeout(idle);
    if (loan) idle = setTimeout(() => socket.destroy(), IDLE_LOAN_LIMIT_MS).unref();
  };

  socket.on('error', () => socket.destroy()).on('close', letGo);
  receiveFrames<GuestCall & { id: number }>(
    socket,
    (request) =>
      void answer(request).then(
        (value) => reply({ id: request.id, value }),
        (error: unknown) =>
          reply({ id: request.id, error: { message: messageOf(error), code: (error as { code?: string }).code } }),
      ),
    { length: token.length, accept: (bytes) => timingSafeEqual(bytes, token) },
  );
}
