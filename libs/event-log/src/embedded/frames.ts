import type { Socket } from 'node:net';
import { deserialize, serialize } from 'node:v8';

const LENGTH_BYTES = 4;

export function sendFrame(socket: Socket, message: unknown): void {
  const body = serialize(message);
  const length = Buffer.alloc(LENGTH_BYTES);
  length.writeUInt32BE(body.length);
  socket.write(Buffer.concat([length, body]));
}

/** Calls back with each length-prefixed message. With `preamble`, a peer that does not begin with it is dropped unread. */
export function receiveFrames<Message>(
  socket: Socket,
  onMessage: (message: Message) => void,
  preamble?: { readonly length: number; accept(bytes: Buffer): boolean },
): void {
  let expecting: 'preamble' | 'length' | 'body' = preamble ? 'preamble' : 'length';
  let needed = preamble?.length ?? LENGTH_BYTES;
  let chunks: Buffer[] = [];
  let buffered = 0;

  socket.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    buffered += chunk.length;
    while (buffered >= needed && !socket.destroyed) {
      const all = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
      const piece = all.subarray(0, needed);
      chunks = [all.subarray(needed)];
      buffered -= needed;
      if (expecting === 'length') {
        [expecting, needed] = ['body', piece.readUInt32BE()];
        continue;
      }
      if (expecting === 'body') onMessage(deserialize(piece) as Message);
      else if (!preamble?.accept(piece)) socket.destroy();
      [expecting, needed] = ['length', LENGTH_BYTES];
    }
  });
}
