import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { crc32, deflateRawSync, gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';
import { TooLargeError, UsageError } from '#engine';
import { type Files, inFolder, readFolder, readInput, readPaths } from '#test/read-input';
import { readMessage } from '../read';

const stay = (caseId) => JSON.stringify({ caseId, observations: [{ variable: 'ph', hour: 1, value: 7.4 }] });
const ids = ({ cases }) => cases.map(({ caseId }) => caseId);

function tar(files: Files): Promise<Buffer> {
  const archive = pack();
  for (const [name, content] of Object.entries(files)) archive.entry({ name }, Buffer.from(content));
  archive.finalize();
  return buffer(archive as AsyncIterable<Buffer>);
}

/** A zip of one member, which may lie about itself. */
function zip(
  name: string,
  content: string | Buffer,
  { size = content.length, checksum = crc32(content) } = {},
): Buffer {
  const data = deflateRawSync(content);
  const words = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
  const shared = words(
    20,
    8,
    checksum << 16,
    (checksum >>> 16) | (data.length << 16),
    (data.length >>> 16) | (size << 16),
    (size >>> 16) | (name.length << 16),
  );
  const local = Buffer.concat([words(0x04034b50), shared, Buffer.alloc(2), Buffer.from(name), data]);
  const central = Buffer.concat([words(0x02014b50), Buffer.from([20, 0]), shared, Buffer.alloc(16), Buffer.from(name)]);
  return Buffer.concat([local, central, words(0x06054b50, 0, 0x10001, central.length, local.length), Buffer.alloc(2)]);
}

it('reads archives within archives by content, from files and from standard input', async () => {
  const archive = gzipSync(
    await tar({ 'x/a': stay('a'), 'x/._a': '\0\0', 'x/b': gzipSync(stay('b')), 'x/c': zip('c', stay('c')) }),
  );
  expect(await readInput(archive, {}, 100)).toMatchObject({ cases: { length: 3 }, rejected: [] });
  expect(ids(await readFolder({ one: archive, two: zip('d', stay('d')) }))).toEqual(['a', 'b', 'c', 'd']);
});

it('names a bad member, and reads those after it', async () => {
  const read = await readInput(
    await tar({
      'a.json': `{"caseId":\n${' '.repeat(300_000)}`,
      'b.txt': 'hello\n'.repeat(90_000),
      'c.json': stay('c'),
    }),
  );
  expect(ids(read)).toEqual(['c']);
  expect(read.rejected.map(({ place }) => place)).toEqual(['standard input/a.json:1', 'standard input/b.txt']);
});

it('says when an archive is cut short or damaged, on the cases too', async () => {
  const rows = Array.from({ length: 30_000 }, (_, at) => `a,${at / 1000},${60 + ((at * 7919) % 97)}\n`);
  const packed = gzipSync(`case_id,hour,HR\n${rows.join('')}`);
  const { cases, rejected } = await readInput(packed.subarray(0, packed.length - 2000));
  expect(rejected[0]?.cause).toContain('cut short');
  expect(cases[0]?.warnings[0]).toContain('could not be read to its end');
  expect((await readInput(zip('a', stay('a'), { checksum: 1 }))).rejected[0]?.cause).toContain('checksum');
});

it('is not trapped by a folder that links to itself, and refuses a missing path at once', async () => {
  await inFolder({ 'a.json': stay('a') }, async (folder) => {
    symlinkSync(folder, join(folder, 'loop'), 'junction');
    expect(ids(await readPaths([folder]))).toEqual(['a']);
    await expect(readPaths([folder, join(folder, 'none')])).rejects.toBeInstanceOf(UsageError);
  });
});

it.each([
  [
    'nested archives',
    [1, 2, 3, 4, 5, 6].reduce((bytes) => gzipSync(bytes), Buffer.from(stay('a'))),
    /nested deeper than 4/,
  ],
  ['a zip bomb', zip('a', 'x', { size: 2 ** 31 - 1 }), /unpacks to more than 256 MiB/],
  ['nested JSON', `{"caseId":"a","x":${'['.repeat(100_000)}`, /nested deeper than 64/],
  ['nested JSON Lines', `{"a":1}\n{"x":${'['.repeat(100)}${']'.repeat(100)}}`, /nested deeper than 64/],
  ['an endless line', `case_id,hour,HR\n${'1'.repeat(1_100_000)}`, /longer than 1 MiB/],
  ['an old Excel file', Buffer.from('d0cf11e0a1b11ae1', 'hex'), /Save it as .xlsx/],
  ['XML', '<?xml version="1.0"?><Bundle/>', /FHIR is read as JSON/],
])('refuses %s clearly', async (_name, content, message) => {
  expect((await readInput(content)).rejected.at(-1)?.cause).toMatch(message);
});

it('holds a message to its own limit, packed or not', async () => {
  const large = Buffer.alloc(17 * 2 ** 20, ' ');
  await expect(readMessage(large)).rejects.toBeInstanceOf(TooLargeError);
  await expect(readMessage(gzipSync(Buffer.concat([Buffer.from('{"a":"'), large])))).rejects.toBeInstanceOf(
    TooLargeError,
  );
});
