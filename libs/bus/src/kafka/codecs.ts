import { messageOf } from '#engine';

/** A small batch can be made to unpack to gigabytes. No honest producer comes near this. */
const MAX_BATCH_BYTES = 256 * 1024 * 1024;
const tooLarge = (): Error => new Error(`it unpacks to more than ${MAX_BATCH_BYTES / 1024 / 1024} MiB`);

/** Java producers frame their snappy blocks (xerial/snappy-java, SnappyCodec); librdkafka sends one bare block. */
const XERIAL_MAGIC = Buffer.from('\x82SNAPPY\x00', 'latin1');
const XERIAL_HEADER_BYTES = 16;

async function snappy(batch: Buffer): Promise<Buffer> {
  const { uncompress } = await import('snappyjs');
  if (!batch.subarray(0, XERIAL_MAGIC.length).equals(XERIAL_MAGIC)) return uncompress(batch, MAX_BATCH_BYTES);
  const blocks: Buffer[] = [];
  for (let at = XERIAL_HEADER_BYTES, room = MAX_BATCH_BYTES; at < batch.length;) {
    const end = at + 4 + batch.readUInt32BE(at);
    const block = uncompress(batch.subarray(at + 4, end), room);
    blocks.push(block);
    room -= block.length;
    at = end;
  }
  return Buffer.concat(blocks);
}

async function lz4(batch: Buffer): Promise<Buffer> {
  const { decompress, decompressBound } = await import('lz4js');
  if (decompressBound(batch) > MAX_BATCH_BYTES) throw tooLarge();
  return Buffer.from(decompress(batch));
}

async function zstd(batch: Buffer): Promise<Buffer> {
  const { Decompress } = await import('fzstd');
  const blocks: Buffer[] = [];
  let room = MAX_BATCH_BYTES;
  new Decompress((block) => {
    if ((room -= block.length) < 0) throw tooLarge();
    blocks.push(Buffer.from(block));
  }).push(batch, true);
  return Buffer.concat(blocks);
}

const reader = (name: string, unpack: (batch: Buffer) => Promise<Buffer>) => ({
  compress: (): Promise<never> => Promise.reject(new Error(`${name} is only read, not written`)),
  decompress: (batch: Buffer): Promise<Buffer> =>
    unpack(batch).catch((error: unknown) => {
      throw new Error(`A batch compressed with ${name} cannot be read: ${messageOf(error)}`);
    }),
});

/** The codecs that kafkajs lacks, by its own names. All are plain JavaScript, so there is nothing to compile. */
export const CODECS = { Snappy: reader('snappy', snappy), LZ4: reader('lz4', lz4), ZSTD: reader('zstd', zstd) };
