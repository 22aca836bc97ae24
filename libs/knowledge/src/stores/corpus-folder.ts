import { constants } from 'node:fs';
import { mkdir, open, rm, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { UsageError } from '#engine';
import { shortDigest } from '../digest';
import { createAtomically, namesIn, readIfPresent, unlessMissing, writeAtomically } from '../files';
import { alignedCopy, toBytes } from '../vectors';
import { checkFormat, type CorpusEncoder, type CorpusSummary, INDEX_FORMAT, type Manifest } from './corpus-store';
import type { SegmentFile } from './segment';

export interface SegmentEntry {
  readonly id: string;
  readonly size: number;
  readonly files: readonly string[];
}

export interface VersionFile {
  readonly format: number;
  readonly manifest: Manifest;
  readonly segments: readonly SegmentEntry[];
}

interface HeadFile {
  readonly format: number;
  readonly current?: CorpusSummary;
}

/**
 * One corpus's files. None needs a lock: segments and versions are named by their content and never
 * change, a head is created only once, and whoever computes a vector writes the same bytes to the same place.
 */
export class CorpusFolder {
  constructor(private readonly path: string) {}

  /** Heads are numbered, and the highest says which version is current. */
  async head(): Promise<{ number: number; current?: CorpusSummary }> {
    const numbers = (await this.stems('heads')).map(Number);
    const number = numbers.reduce((highest, other) => (other > highest ? other : highest), 0);
    return { number, current: (await this.read<HeadFile>('heads', String(number)))?.current };
  }

  /** False where another process took the number first. */
  createHead(number: number, current: CorpusSummary | undefined): Promise<boolean> {
    const head: HeadFile = { format: INDEX_FORMAT, current };
    return createAtomically(this.jsonPath('heads', String(number)), JSON.stringify(head));
  }

  versions(): Promise<string[]> {
    return this.stems('versions');
  }

  readVersion(version: string): Promise<VersionFile | undefined> {
    return this.read<VersionFile>('versions', version);
  }

  async writeVersion(manifest: Manifest, segments: readonly SegmentEntry[]): Promise<void> {
    const file: VersionFile = { format: INDEX_FORMAT, manifest, segments };
    await createAtomically(this.jsonPath('versions', manifest.version), JSON.stringify(file));
  }

  deleteVersion(version: string): Promise<void> {
    return rm(this.jsonPath('versions', version), { force: true });
  }

  async readSegment(id: string): Promise<SegmentFile> {
    const segment = await this.read<SegmentFile>('segments', id);
    if (!segment) throw this.damaged(this.jsonPath('segments', id));
    return segment;
  }

  async writeSegment(segment: SegmentFile): Promise<SegmentEntry> {
    const bytes = Buffer.from(JSON.stringify(segment));
    const id = shortDigest(bytes);
    await writeAtomically(this.jsonPath('segments', id), bytes);
    return { id, size: segment.passages.length, files: [...new Set(segment.passages.map(({ file }) => file))] };
  }

  /** Deletes segments and vectors, and the drafts that a killed process left. */
  async deleteAllBut(segmentIds: ReadonlySet<string>): Promise<void> {
    for (const kind of ['segments', 'vectors']) {
      for (const name of await namesIn(join(this.path, kind))) {
        if (!segmentIds.has(name.split('.')[0]!) || name.endsWith('.partial')) {
          await rm(join(this.path, kind, name), { force: true });
        }
      }
    }
  }

  /** Vectors are written in order, so the file's length says how many there are. A torn last row does not count. */
  async countVectors(segmentId: string, encoder: CorpusEncoder): Promise<number> {
    const size = (await unlessMissing(stat(this.vectorPath(segmentId, encoder))))?.size ?? 0;
    return Math.floor(size / (encoder.dimensions * Float32Array.BYTES_PER_ELEMENT));
  }

  async readVectors(segmentId: string, encoder: CorpusEncoder): Promise<Float32Array> {
    const bytes = (await readIfPresent(this.vectorPath(segmentId, encoder))) ?? Buffer.alloc(0);
    const torn = bytes.length % (encoder.dimensions * Float32Array.BYTES_PER_ELEMENT);
    return new Float32Array(alignedCopy(bytes.subarray(0, bytes.length - torn)));
  }

  async writeVectors(
    segmentId: string,
    encoder: CorpusEncoder,
    firstRow: number,
    vectors: readonly Float32Array[],
  ): Promise<void> {
    await mkdir(join(this.path, 'vectors'), { recursive: true });
    const file = await open(this.vectorPath(segmentId, encoder), constants.O_WRONLY | constants.O_CREAT);
    try {
      const bytes = Buffer.concat(vectors.map(toBytes));
      const position = firstRow * encoder.dimensions * Float32Array.BYTES_PER_ELEMENT;
      for (let done = 0; done < bytes.length;) {
        done += (await file.write(bytes, done, bytes.length - done, position + done)).bytesWritten;
      }
      await file.datasync();
    } finally {
      await file.close();
    }
  }

  private async stems(kind: string): Promise<string[]> {
    const names = await namesIn(join(this.path, kind));
    return names.filter((name) => name.endsWith('.json')).map((name) => basename(name, '.json'));
  }

  private async read<Stored extends { format: number }>(kind: string, stem: string): Promise<Stored | undefined> {
    const path = this.jsonPath(kind, stem);
    const bytes = await readIfPresent(path);
    if (!bytes) return undefined;
    let stored: Stored;
    try {
      stored = JSON.parse(bytes.toString()) as Stored;
    } catch {
      throw this.damaged(path);
    }
    return checkFormat(stored, path);
  }

  private damaged(path: string): Error {
    return new UsageError(`${path} is missing or damaged; restore it, or delete ${this.path} and add its files again`);
  }

  private jsonPath(kind: string, stem: string): string {
    return join(this.path, kind, `${basename(stem)}.json`);
  }

  private vectorPath(segmentId: string, encoder: CorpusEncoder): string {
    return join(this.path, 'vectors', `${segmentId}.${encoder.id}.f32`);
  }
}
