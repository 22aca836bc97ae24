import { InputError, TooLargeError } from '#engine';
import { inMib } from './limits';

/** A fault at a known line of a file. */
export class LineError extends InputError {
  constructor(
    readonly line: number,
    message: string,
  ) {
    super(message);
  }
}

/** Takes items until `enough` says so, and returns them with a stream that starts again from the first. */
export async function peek<T>(
  source: AsyncIterable<T>,
  enough: (item: T) => boolean,
): Promise<{ head: T[]; all: AsyncIterable<T> }> {
  const iterator = source[Symbol.asyncIterator]();
  const head: T[] = [];
  let failure: { error: unknown } | undefined;
  try {
    for (let next = await iterator.next(); !next.done; next = await iterator.next()) {
      head.push(next.value);
      if (enough(next.value)) break;
    }
  } catch (error) {
    // What came before the fault is still worth reading.
    if (head.length === 0) throw error;
    failure = { error };
  }
  async function* all(): AsyncGenerator<T> {
    try {
      yield* head;
      if (failure) throw failure.error;
      for (let next = await iterator.next(); !next.done; next = await iterator.next()) yield next.value;
    } finally {
      await iterator.return?.();
    }
  }
  return { head, all: all() };
}

export async function peekBytes(
  source: AsyncIterable<Buffer>,
  length: number,
): Promise<{ head: Buffer; all: AsyncIterable<Buffer> }> {
  let seen = 0;
  const { head, all } = await peek(source, (chunk) => (seen += chunk.length) >= length);
  return { head: Buffer.concat(head, Math.min(seen, length)), all };
}

export async function readAll(source: AsyncIterable<Buffer>, limit: number, advice: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of source) {
    if ((length += chunk.length) > limit) throw new TooLargeError(`It is larger than ${inMib(limit)}. ${advice}`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export async function* once<T>(item: T): AsyncGenerator<T> {
  yield item;
}
