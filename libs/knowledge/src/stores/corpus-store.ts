import { ConsiliumError, NotFoundError, UsageError } from '#engine';
import { shortDigest } from '../digest';
import type { CorpusVersion, Passage } from '../pure';

/** Of everything that a store writes. A change to the terms of a text is a change of format too. */
export const INDEX_FORMAT = 1;

export interface StoredPassage extends Omit<Passage, 'corpus' | 'score'> {
  /** The key of the file that it came from. */
  readonly file: string;
  readonly tags: readonly string[];
}

export interface CorpusFile {
  readonly path: string;
  /** A digest of the file's bytes. */
  readonly content: string;
  /** The size and overlap of its chunks. */
  readonly chunking: string;
  /** A digest of its passages. */
  readonly key: string;
  readonly passages: number;
}

export interface CorpusEncoder {
  readonly id: string;
  readonly name: string;
  readonly dimensions: number;
}

export interface CorpusSummary extends CorpusVersion {
  readonly format: number;
  readonly passages: number;
  readonly fileCount: number;
  readonly encoder?: CorpusEncoder;
}

/** One version of a corpus. Its text never changes; its vectors are filled in after it is published. */
export interface Manifest extends CorpusSummary {
  readonly files: readonly CorpusFile[];
}

export interface SearchScope {
  readonly corpora: readonly CorpusVersion[];
  readonly terms: readonly string[];
  readonly tags: readonly string[];
  readonly limit: number;
}

/** Returns one vector for each passage. */
export type EmbedPassages = (passages: readonly StoredPassage[]) => Promise<readonly Float32Array[]>;

/** Where corpora are kept and searched. Several processes may use one store at once. */
export interface CorpusStore {
  /** The current version of each corpus, by name. */
  list(): Promise<CorpusSummary[]>;
  manifest(corpus: CorpusVersion): Promise<Manifest | undefined>;
  /**
   * Stores a version whole or not at all: `added`, and the passages of `base` whose files it still
   * lists. Those keep their vectors if the encoder is the same.
   */
  write(manifest: Manifest, added: readonly StoredPassage[], base?: Manifest): Promise<void>;
  /** Makes `next` the current version (undefined: none), unless the current one is no longer `expected`. */
  swap(name: string, expected: string | undefined, next: CorpusSummary | undefined): Promise<boolean>;
  countVectors(corpus: CorpusSummary): Promise<number>;
  /** Computes the missing vectors, storing them batch by batch, so that an interrupted run can go on. */
  fillVectors(corpus: CorpusSummary, embed: EmbedPassages): Promise<void>;
  /** The best passages by BM25, in any order. Throws `MissingVersionError` for a version that is gone. */
  searchKeywords(scope: SearchScope): Promise<Passage[]>;
  /** The best passages by inner product, in any order. */
  searchVectors(scope: SearchScope, vector: Float32Array): Promise<Passage[]>;
  /** Deletes every version of a corpus but the current one, and returns how many. */
  prune(name: string): Promise<number>;
  /** Says what the store is. Throws where it cannot be used. */
  describe(): Promise<string>;
  close(): Promise<void>;
}

/** Vectors are stored this many at a time: about three seconds of work for MiniLM on one core. */
export const VECTOR_BATCH = 64;

export class MissingVersionError extends NotFoundError {
  constructor({ name, version }: CorpusVersion) {
    super(`Version ${version} of corpus ${name} is not in this store: it was pruned, or added to another store`);
  }
}

export class MissingVectorsError extends ConsiliumError {
  constructor({ name, version }: CorpusVersion) {
    super(`Version ${version} of corpus ${name} lacks some vectors; run: consilium corpus reindex ${name}`);
  }
}

/** The search server is down or overloaded, which may pass. */
export class StoreUnavailableError extends ConsiliumError {}

export function checkFormat<Stored extends { readonly format: number }>(stored: Stored, place: string): Stored {
  if (stored.format === INDEX_FORMAT) return stored;
  throw new UsageError(`${place} has index format ${stored.format}, and this release reads format ${INDEX_FORMAT}`);
}

const byPath = (a: CorpusFile, b: CorpusFile): number => (a.path < b.path ? -1 : 1);

export function versionOf(files: readonly CorpusFile[], encoder: { readonly id: string } | undefined): string {
  return shortDigest([INDEX_FORMAT, files.toSorted(byPath), encoder?.id ?? null], 12);
}

export function manifestOf(name: string, files: readonly CorpusFile[], encoder: CorpusEncoder | undefined): Manifest {
  return {
    format: INDEX_FORMAT,
    name,
    version: versionOf(files, encoder),
    passages: files.reduce((sum, file) => sum + file.passages, 0),
    fileCount: files.length,
    ...(encoder && { encoder }),
    files: files.toSorted(byPath),
  };
}

export function summaryOf({ files: _files, ...summary }: Manifest): CorpusSummary {
  return summary;
}

export function toPassage({ id, title, text, source }: StoredPassage, corpus: string, score: number): Passage {
  return { id, corpus, title, text, source, score };
}
