import { Socket } from 'node:net';
import type { ClientBase } from 'pg';

/** Beats in `silenceMs`. Silence is counted in beats, so that a busy process does not take itself for cut off. */
const BEATS = 4;
/** How long a closing connection may wait for the server's goodbye. */
const GOODBYE_MS = 5000;

/**
 * Makes both ends give up on a link to PostgreSQL that has gone silent. TCP's keepalive cannot: the server's is two
 * hours, and a frozen proxy or process still answers it. A limit on each query cannot tell a long one from a lost one.
 */
export class ServerLink {
  private readonly sockets = new Set<Socket>();
  private timer?: NodeJS.Timeout;
  private beatsSinceAnswer = 0;

  constructor(private readonly silenceMs: number) {}

  /** For pg's pool. */
  get poolOptions(): object {
    return {
      keepAlive: true,
      keepAliveInitialDelayMillis: this.silenceMs / 2,
      stream: () => this.newSocket(),
      // Not in the start-up message, which a pooler would refuse. JIT would take longer than the lists that it compiles.
      onConnect: (client: ClientBase) =>
        client.query(
          `SELECT set_config(name, $1, false), set_config('jit', 'off', false)
           FROM unnest(ARRAY['idle_in_transaction_session_timeout', 'tcp_user_timeout', 'tcp_keepalives_idle']) AS name`,
          [`${this.silenceMs}ms`],
        ),
    };
  }

  /** True once the server has been out of reach for so long that it has dropped this process's claims. */
  get isCutOff(): boolean {
    return this.beatsSinceAnswer > BEATS + 1;
  }

  /** `beat` is a query on the connection that holds the claims, which it thereby keeps. */
  watch(beat: () => Promise<unknown>): void {
    let unansweredFor: number | undefined;
    const tick = (): void => {
      this.beatsSinceAnswer++;
      if (unansweredFor === undefined) {
        unansweredFor = 0;
        void beat()
          .then(
            () => (this.beatsSinceAnswer = 0),
            () => undefined,
          )
          .finally(() => (unansweredFor = undefined));
      } else if (++unansweredFor >= BEATS - 1) {
        this.cut();
      }
    };
    this.timer = setInterval(tick, this.silenceMs / BEATS).unref();
  }

  close(): void {
    clearInterval(this.timer);
    setTimeout(() => this.cut(), GOODBYE_MS).unref();
  }

  /** Every query that hangs then fails as in any outage, and is tried again on a new connection. */
  private cut(): void {
    for (const socket of this.sockets) socket.destroy();
  }

  private newSocket(): Socket {
    const socket = new Socket();
    this.sockets.add(socket);
    return socket.once('close', () => this.sockets.delete(socket));
  }
}
