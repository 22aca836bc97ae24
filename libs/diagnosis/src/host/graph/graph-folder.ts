import { existsSync } from 'node:fs';
import { readdir, readFile, rm, stat } from 'node:fs/promises';
import { join, parse } from 'node:path';
import { ConsiliumError, sha256 } from '#engine';
import type { FileStore, NamedFile } from '#event-log';
import { writeAtomically } from '#knowledge';

const DIGEST = /^[0-9a-f]{64}$/;

/** Graphs on this machine's disk. */
export class GraphFolder implements FileStore {
  constructor(private readonly folder: string) {}

  async put(bytes: Buffer): Promise<string> {
    const digest = sha256(bytes);
    await writeAtomically(this.versionFile(digest), bytes);
    return digest;
  }

  async get(digest: string): Promise<Buffer | undefined> {
    const file = this.versionFile(digest);
    if (!DIGEST.test(digest) || !existsSync(file)) return undefined;
    const bytes = await readFile(file);
    if (sha256(bytes) !== digest) throw new ConsiliumError(`${file} is damaged. Import the graph again.`);
    return bytes;
  }

  async *versions(): AsyncGenerator<Buffer> {
    for (const file of existsSync(this.folder) ? await readdir(this.folder) : []) {
      const bytes = await this.get(parse(file).name);
      if (bytes) yield bytes;
    }
  }

  setName(name: string, digest: string): Promise<void> {
    return writeAtomically(this.nameFile(name), digest);
  }

  removeName(name: string): Promise<void> {
    return rm(this.nameFile(name), { force: true });
  }

  async names(): Promise<NamedFile[]> {
    const folder = join(this.folder, 'names');
    const files = (existsSync(folder) ? await readdir(folder) : []).filter((file) => file.endsWith('.ref'));
    return Promise.all(
      files.map(async (file) => ({
        name: parse(file).name,
        digest: (await readFile(join(folder, file), 'utf8')).trim(),
        namedAt: (await stat(join(folder, file))).mtime,
      })),
    );
  }

  private nameFile(name: string): string {
    return join(this.folder, 'names', `${name}.ref`);
  }

  private versionFile(digest: string): string {
    return join(this.folder, `${digest}.json`);
  }
}
