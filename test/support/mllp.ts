import { once } from 'node:events';
import { connect, type Socket } from 'node:net';

export const frame = (message: string | Buffer): Buffer =>
  Buffer.concat([Buffer.of(0x0b), Buffer.from(message), Buffer.of(0x1c, 0x0d)]);

/** A field of an acknowledgment. MSH counts its separator as the first. */
export function fieldOf(acknowledgment: string, segment: string, field: number): string | undefined {
  const line = acknowledgment.split('\r').find((it) => it.startsWith(segment));
  return line?.split(acknowledgment.charAt(3))[segment === 'MSH' ? field - 1 : field];
}

/** A sender that writes whatever bytes a test gives it. Answers have one character for each byte. */
export class MllpSender {
  readonly closed: Promise<unknown>;
  private received = '';
  private wake = (): void => undefined;

  constructor(readonly socket: Socket) {
    socket.setNoDelay().on('error', () => undefined);
    socket.on('data', (bytes) => ((this.received += bytes.toString('latin1')), this.wake()));
    this.closed = new Promise((resolve) => socket.once('close', resolve)).then(() => this.wake());
  }

  static async to(port: number): Promise<MllpSender> {
    const sender = new MllpSender(connect(port, '127.0.0.1'));
    await once(sender.socket, 'connect');
    return sender;
  }

  /** The next answer, or the empty text once the connection has closed. */
  async answer(): Promise<string> {
    while (!this.received.includes('\x1c\r') && !this.socket.closed)
      await new Promise<void>((resolve) => (this.wake = resolve));
    const [first = '', ...rest] = this.received.split('\x1c\r');
    this.received = rest.join('\x1c\r');
    return first.slice(1);
  }

  send(message: string | Buffer): Promise<string> {
    this.socket.write(frame(message));
    return this.answer();
  }
}
