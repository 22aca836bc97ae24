const MIB = 2 ** 20;

/** Past any of these the input is refused, with a message that names the limit. */
export const LIMITS = {
  messageBytes: 16 * MIB,
  casesPerMessage: 10_000,
  lineCharacters: MIB,
  jsonCharacters: 64 * MIB,
  jsonDepth: 64,
  archiveDepth: 4,
  /** An archive may always unpack to this much, and beyond it to `unpackRatio` times its size. */
  unpackedBytes: 256 * MIB,
  unpackRatio: 300,
  /** A zip, xlsx or Parquet file that is not a file of its own has to be held in memory. */
  bufferedBytes: 256 * MIB,
  sharedStringCharacters: 128 * MIB,
  rowsPerCase: 1_000_000,
  cases: 2_000_000,
  columns: 4096,
} as const;

export const inMib = (bytes: number): string => `${Math.round(bytes / MIB)} MiB`;
