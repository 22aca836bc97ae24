import { open, stat } from 'node:fs/promises';
import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import type { AsyncBuffer, Compressors } from 'hyparquet' with { 'resolution-mode': 'import' };
import { TooLargeError } from '#engine';
import { damaged, type UnpackBudget } from './archives';
import type { Row } from './delimited';
import { LIMITS } from './limits';

/** A row group is decoded whole, so its size bounds the memory. Arrow writes about a million rows to each. */
const MOST_ROWS_IN_GROUP = 5_000_000;

export interface Parquet {
  readonly columns: readonly string[];
  /** Each row group, as one array for each of the named columns. A column that the file lacks is empty. */
  groups(
    columns: readonly string[],
  ): AsyncGenerator<{ firstRow: number; length: number; values: ArrayLike<unknown>[] }>;
  isTime(column: string): boolean;
  /** Whether the column's timestamps are instants, and not readings of a local clock. */
  isZoned(column: string): boolean;
}

function randomAccess(from: string | Buffer, byteLength: number): AsyncBuffer {
  return {
    byteLength,
    async slice(start, end = byteLength) {
      if (!(start >= 0 && start <= end && end <= byteLength)) throw new Error('an offset lies outside the file');
      const bytes = new Uint8Array(end - start);
      if (typeof from !== 'string') from.copy(bytes, 0, start, end);
      else {
        const file = await open(from);
        await file.read(bytes, 0, bytes.length, start).finally(() => file.close());
      }
      return bytes.buffer;
    },
  };
}

/** Timestamps come as epoch milliseconds. */
export async function openParquet(from: string | Buffer, budget: UnpackBudget): Promise<Parquet> {
  const [{ parquetMetadataAsync, parquetRead, parquetSchema, snappyUncompress }, zstd] = await Promise.all([
    import('hyparquet'),
    import('fzstd'),
  ]);
  const file = randomAccess(from, typeof from === 'string' ? (await stat(from)).size : from.length);
  const metadata = await parquetMetadataAsync(file).catch((error: unknown) => {
    throw damaged('Parquet', error);
  });
  const elements = new Map(parquetSchema(metadata).children.map(({ element }) => [element.name, element]));

  const bounded =
    (decompress: (input: Uint8Array, length: number) => Uint8Array) =>
    (input: Uint8Array, length: number): Uint8Array => {
      if (length > LIMITS.bufferedBytes) throw new TooLargeError('A page of the Parquet file is too large');
      budget.spend(length);
      return decompress(input, length);
    };
  const compressors: Compressors = {
    SNAPPY: bounded((input, length) => {
      const output = new Uint8Array(length);
      snappyUncompress(input, output);
      return output;
    }),
    GZIP: bounded((input, maxOutputLength) => new Uint8Array(gunzipSync(input, { maxOutputLength }))),
    BROTLI: bounded((input, maxOutputLength) => new Uint8Array(brotliDecompressSync(input, { maxOutputLength }))),
    ZSTD: bounded((input, length) => zstd.decompress(input, new Uint8Array(length))),
  };
  const parsers = {
    timestampFromMilliseconds: (time: bigint) => Number(time),
    timestampFromMicroseconds: (time: bigint) => Number(time / 1000n),
    timestampFromNanoseconds: (time: bigint) => Number(time / 1_000_000n),
    dateFromDays: (days: number) => days * 86_400_000,
  };

  async function column(name: string, rowStart: number, rowEnd: number): Promise<ArrayLike<unknown>> {
    if (!elements.has(name)) return [];
    const values = new Array<unknown>(rowEnd - rowStart);
    const narrow = elements.get(name)?.type === 'FLOAT';
    await parquetRead({
      ...{ file, metadata, compressors, parsers, rowStart, rowEnd, columns: [name] },
      onChunk({ columnData, rowStart: first }) {
        for (let index = 0; index < columnData.length; index += 1) values[first - rowStart + index] = columnData[index];
      },
    });
    return narrow ? values.map((value) => (typeof value === 'number' ? fromFloat32(value) : value)) : values;
  }

  return {
    columns: [...elements.keys()],
    isTime(name) {
      const element = elements.get(name);
      return (
        /TIMESTAMP|DATE/.test(`${element?.logical_type?.type} ${element?.converted_type}`) || element?.type === 'INT96'
      );
    },
    isZoned(name) {
      const type = elements.get(name)?.logical_type;
      return type?.type === 'TIMESTAMP' && type.isAdjustedToUTC;
    },
    async *groups(names) {
      let firstRow = 0;
      for (const group of metadata.row_groups) {
        const length = Number(group.num_rows);
        if (length > MOST_ROWS_IN_GROUP) {
          throw new TooLargeError(`A row group has ${length} rows; the limit is ${MOST_ROWS_IN_GROUP}`);
        }
        const values: ArrayLike<unknown>[] = [];
        try {
          for (const name of names) values.push(await column(name, firstRow, firstRow + length));
        } catch (error) {
          throw damaged('Parquet', error);
        }
        yield { firstRow, length, values };
        firstRow += length;
      }
    },
  };
}

/** The shortest decimal that a 32-bit float stands for: 7.31, and not 7.309999942779541. */
function fromFloat32(value: number): number {
  if (Number.isInteger(value)) return value;
  for (const digits of [6, 7, 8]) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short;
  }
  return value;
}

const BATCH_ROWS = 4096;

/** Any Parquet file as a table of text, with its column names as the first row. */
export async function* parquetRows(file: Parquet): AsyncGenerator<Row[]> {
  yield [{ line: 1, cells: file.columns }];
  const writers = file.columns.map((name) => {
    const [isTime, isZoned] = [file.isTime(name), file.isZoned(name)];
    return (value: unknown): string => {
      if (typeof value !== 'number')
        return typeof value === 'object' || value === undefined ? '' : String(value).trim();
      if (isTime) return Math.abs(value) < 8e15 ? new Date(value).toISOString().slice(0, isZoned ? undefined : -1) : '';
      return String(value);
    };
  });
  for await (const { firstRow, length, values } of file.groups(file.columns)) {
    for (let start = 0; start < length; start += BATCH_ROWS) {
      yield Array.from({ length: Math.min(BATCH_ROWS, length - start) }, (_, offset) => ({
        line: firstRow + start + offset + 2,
        cells: writers.map((write, column) => write(values[column]?.[start + offset])),
      }));
    }
  }
}
