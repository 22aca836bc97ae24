import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { AccessGuard } from '../access/access-guard';
import { Refusal } from './problem';

export const EVENT_STREAM = 'text/event-stream';

/** Events are written by other processes too, so a stream asks the log. It asks less often while nothing happens. */
const POLL_MILLISECONDS = { busy: 250, idle: 1000 };
/** A costly filter is asked less often, so that a watcher takes little of the database's time from the stages. */
const REST_PER_POLL = 10;
/** Proxies commonly drop a connection that is silent for a minute. */
const HEARTBEAT_MILLISECONDS = 15_000;

export interface StreamMessage {
  readonly id?: number;
  readonly data: unknown;
}

export const wantsStream = (request: FastifyRequest): boolean =>
  request.method === 'GET' && (request.headers.accept ?? '').includes(EVENT_STREAM);

/** Serves server-sent events. */
export class EventStreams {
  private readonly open = new Set<AbortController>();

  constructor(
    private readonly guard: AccessGuard,
    private readonly limit: number,
  ) {}

  /** Sends what `poll` finds until the client leaves or its key or token lapses. Only the first poll can give an error status. */
  async serve(reply: FastifyReply, poll: () => Promise<readonly StreamMessage[]>): Promise<void> {
    if (this.open.size >= this.limit) {
      throw new Refusal(429, `${this.limit} event streams are open (gateway.maxEventStreams).`, { 'retry-after': '5' });
    }
    const ending = new AbortController();
    this.open.add(ending);
    if (reply.raw.closed) ending.abort();
    reply.raw.once('close', () => ending.abort());
    try {
      const first = await poll();
      reply.headers({ 'content-type': `${EVENT_STREAM}; charset=utf-8`, 'x-accel-buffering': 'no' }).hijack();
      for (const [name, value] of Object.entries(reply.getHeaders())) reply.raw.setHeader(name, value!);
      reply.raw.flushHeaders();
      const stillAllowed = async (): Promise<boolean> =>
        (await this.guard.identify(reply.request.headers)) !== undefined;
      // The status is sent, so trouble can only end the stream. The client reconnects, and is then told why.
      await pump(reply.raw, first, poll, stillAllowed, ending.signal).catch(() => undefined);
      reply.raw.end();
    } finally {
      this.open.delete(ending);
    }
  }

  /** Answers with what `read` gives. A client that asks for a stream gets all of it again whenever it changes. */
  async answer(reply: FastifyReply, read: () => Promise<object>): Promise<void> {
    if (!wantsStream(reply.request)) return reply.send(await read());
    let sent: string | undefined;
    await this.serve(reply, async () => {
      const data = await read();
      const before = sent;
      sent = JSON.stringify(data);
      return sent === before ? [] : [{ data }];
    });
  }

  closeAll(): void {
    for (const stream of this.open) stream.abort();
  }
}

async function pump(
  response: ServerResponse,
  first: readonly StreamMessage[],
  poll: () => Promise<readonly StreamMessage[]>,
  stillAllowed: () => Promise<boolean>,
  signal: AbortSignal,
): Promise<void> {
  let wroteAt = Date.now();
  const write = async (text: string): Promise<void> => {
    wroteAt = Date.now();
    if (!response.write(text)) await once(response, 'drain', { signal });
  };
  let messages = first;
  let pollMilliseconds = 0;
  while (await stillAllowed()) {
    for (const { id, data } of messages)
      await write(`${id === undefined ? '' : `id: ${id}\n`}data: ${JSON.stringify(data)}\n\n`);
    if (Date.now() - wroteAt > HEARTBEAT_MILLISECONDS) await write(':\n\n');
    const pause = messages.length > 0 ? POLL_MILLISECONDS.busy : POLL_MILLISECONDS.idle;
    await sleep(Math.max(pause, pollMilliseconds * REST_PER_POLL), undefined, { signal });
    const startedAt = performance.now();
    messages = await poll();
    pollMilliseconds = performance.now() - startedAt;
  }
}
