import { pipeline, Readable } from 'node:stream';
import { crc32, createGunzip } from 'node:zlib';
import type { Entry, ZipFile } from 'yauzl';
import { InputError, messageOf, TooLargeError } from '#engine';
import { inMib, LIMITS } from './limits';

export interface Member {
  readonly name: string;
  open(): AsyncIterable<Buffer>;
}

/** Counts what one input unpacks to, at every level of nesting, and stops a decompression bomb. */
export class UnpackBudget {
  /** The size of the input, or as much of it as has been read. */
  packed = 0;
  private unpacked = 0;

  constructor(private readonly floor: number = LIMITS.unpackedBytes) {}

  get isSpent(): boolean {
    return this.unpacked > Math.max(this.floor, this.packed * LIMITS.unpackRatio);
  }

  spend(bytes: number): void {
    this.unpacked += bytes;
    if (!this.isSpent) return;
    throw new TooLargeError(
      `It unpacks to more than ${inMib(this.floor)} and ${LIMITS.unpackRatio} times its size. ` +
        'If that is as it should be, unpack it first',
    );
  }
}

async function* explained(source: AsyncIterable<Buffer>, kind: string): AsyncGenerator<Buffer> {
  try {
    yield* source;
  } catch (error) {
    throw damaged(kind, error);
  }
}

export const damaged = (kind: string, error: unknown): InputError =>
  error instanceof InputError ? error : new InputError(`The ${kind} data is damaged or cut short: ${messageOf(error)}`);

export async function* gunzip(source: AsyncIterable<Buffer>, budget: UnpackBudget): AsyncGenerator<Buffer> {
  // Errors reach the reader of the last stream, so the callback has nothing to do.
  const inflated = pipeline(Readable.from(source), createGunzip({ chunkSize: 1 << 17 }), () => undefined);
  for await (const chunk of explained(inflated, 'gzip')) {
    budget.spend(chunk.length);
    yield chunk;
  }
}

export async function* tarMembers(source: AsyncIterable<Buffer>): AsyncGenerator<Member> {
  const { extract } = await import('tar-stream');
  const archive = extract();
  const input = Readable.from(source);
  input.on('error', (error) => archive.destroy(error)).pipe(archive);
  try {
    for await (const entry of archive) {
      const chunks = entry[Symbol.asyncIterator]() as AsyncIterator<Buffer>;
      // With no `return`, a reader that stops early leaves the archive open for the next member.
      const rest = { [Symbol.asyncIterator]: () => ({ next: () => chunks.next() }) };
      if (entry.header.type === 'file') yield { name: entry.header.name, open: () => explained(rest, 'tar') };
      while (!(await chunks.next()).done);
    }
  } catch (error) {
    throw damaged('tar', error);
  } finally {
    input.destroy();
  }
}

export interface Zip {
  readonly members: readonly Member[];
  close(): void;
}

/** Opens a zip file by its path, or from memory. */
export async function openZip(from: string | Buffer, budget: UnpackBudget): Promise<Zip> {
  const yauzl = await import('yauzl');
  const entries: Entry[] = [];
  const zip = await new Promise<ZipFile>((resolve, reject) => {
    const opened = (error: Error | null, file: ZipFile): void => {
      if (error) return reject(damaged('zip', error));
      file.on('entry', (entry: Entry) => entries.push(entry)).on('end', () => resolve(file));
      file.on('error', (fault) => {
        file.close();
        reject(damaged('zip', fault));
      });
    };
    if (typeof from === 'string') yauzl.open(from, { autoClose: false }, opened);
    else yauzl.fromBuffer(from, {}, opened);
  });

  async function* read(entry: Entry): AsyncGenerator<Buffer> {
    if (entry.isEncrypted()) throw new InputError('It is protected by a password. Unpack it first');
    // yauzl holds a member to its declared size, so a bomb is refused before it is unpacked.
    budget.spend(entry.uncompressedSize);
    const stream = await new Promise<Readable>((resolve, reject) =>
      zip.openReadStream(entry, (error, opened) => (error ? reject(error) : resolve(opened))),
    );
    let checksum = 0;
    for await (const chunk of stream as AsyncIterable<Buffer>) {
      checksum = crc32(chunk, checksum);
      yield chunk;
    }
    if (checksum !== entry.crc32) throw new Error('its checksum does not match');
  }
  const members = entries
    .filter(({ fileName }) => !fileName.endsWith('/'))
    .map((entry) => ({ name: entry.fileName, open: () => explained(read(entry), 'zip') }));
  return { members, close: () => zip.close() };
}
