import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { canonicalJson, ConsiliumError, Memo, messageOf, UsageError } from '#engine';
import type { FileStore } from '#event-log';
import { OnnxPool } from '../inference/onnx-pool';
import { Bundle } from './bundle';
import { fileNameSchema } from './manifest';

const BUNDLES_REMEMBERED = 100;
/** A shared bundle's name points at this: the digest of each of its files. */
const listingSchema = z.record(fileNameSchema, z.string());

export interface ShelfOptions {
  /** The bundle that new deliberations use. */
  readonly current: string;
  readonly shipped: string;
  /** Holds the bundles that earlier releases shipped, each under its id. Their logs may have no copy in `archive`. */
  readonly released: string;
  /** Keeps a copy of each bundle that was pinned, under its id. With `shared` it is only a cache. */
  readonly archive: string;
  /** Where replicas that have no disk in common leave bundles for each other. */
  readonly shared?: FileStore;
  readonly processes: number;
}

/** Finds the bundle that a deliberation pinned, also after another has been configured or shipped. */
export class BundleShelf {
  private readonly pool: OnnxPool;
  private readonly opened = new Map<string, Promise<Bundle>>();
  private readonly sharing = new Memo<void>(BUNDLES_REMEMBERED);
  private readonly found = new Memo<Bundle>(BUNDLES_REMEMBERED);

  constructor(private readonly options: ShelfOptions) {
    this.pool = new OnnxPool(options.processes);
  }

  current(): Promise<Bundle> {
    return this.open(this.options.current);
  }

  pinned(id: string): Promise<Bundle> {
    return this.found.get(id, () => this.find(id));
  }

  archive({ summary, files, folder }: Bundle): Promise<void> {
    return this.keep(summary.id, files, (file) => readFile(join(folder, file)));
  }

  /** Resolves once every replica can have the bundle. */
  async share({ summary: { id }, files }: Bundle): Promise<void> {
    const { shared } = this.options;
    if (!shared) return;
    await this.sharing.get(id, async () => {
      const { folder } = await this.pinned(id);
      const listing: Record<string, string> = {};
      for (const file of files) listing[file] = await shared.put(await readFile(join(folder, file)));
      if ((await Bundle.open(folder, this.pool)).summary.id !== id) {
        throw new UsageError(`${folder} was overwritten while it was in use: start again`);
      }
      await shared.setName(id, await shared.put(Buffer.from(canonicalJson(listing))));
    });
  }

  /** Shares the bundles of which only this machine has a copy, and returns their ids. */
  async shareArchive(): Promise<string[]> {
    const { archive } = this.options;
    const ids = (existsSync(archive) ? await readdir(archive) : []).filter((name) => /^[0-9a-f]+$/.test(name));
    for (const id of ids) await this.share(await this.pinned(id));
    return ids;
  }

  close(): void {
    this.pool.close();
  }

  /** Copies come first: the other folders can be overwritten while a service runs. */
  private async find(id: string): Promise<Bundle> {
    const { archive, current, shipped, released } = this.options;
    const inFolder = (folder: string) => async () =>
      this.opened.has(folder) || existsSync(folder) ? this.open(folder) : undefined;
    const hadCopy = existsSync(join(archive, id));
    const places = [
      inFolder(join(archive, id)),
      () => this.fetch(id, hadCopy),
      ...[current, shipped, join(released, id)].map(inFolder),
    ];
    const faults: string[] = [];
    for (const look of places) {
      // A damaged copy is passed over, since the next place may hold the same bundle whole.
      const bundle = await look().catch((error: unknown) => void faults.push(` (${messageOf(error)})`));
      if (bundle?.summary.id === id) return bundle;
    }
    throw new ConsiliumError(
      `the pinned bundle ${id} is not here${faults.join('')}: name its folder with --bundle or CONSILIUM_BUNDLE`,
    );
  }

  private async fetch(id: string, isCopyDamaged: boolean): Promise<Bundle | undefined> {
    const { shared, archive } = this.options;
    const named = (await shared?.names())?.find(({ name }) => name === id);
    if (!shared || !named) return undefined;
    const read = async (digest = ''): Promise<Buffer> => {
      const bytes = await shared.get(digest);
      if (!bytes) throw new ConsiliumError(`the database lacks the file ${digest.slice(0, 12)} of bundle ${id}`);
      return bytes;
    };
    const listing = listingSchema.parse(JSON.parse((await read(named.digest)).toString()));
    if (isCopyDamaged) await rm(join(archive, id), { recursive: true, force: true });
    await this.keep(id, Object.keys(listing), (file) => read(listing[file]));
    return Bundle.open(join(archive, id), this.pool);
  }

  private async keep(id: string, files: readonly string[], read: (file: string) => Promise<Buffer>): Promise<void> {
    const target = join(this.options.archive, id);
    if (existsSync(target)) return;
    await mkdir(this.options.archive, { recursive: true });
    const draft = await mkdtemp(`${target}.part-`);
    try {
      for (const file of files) await writeFile(join(draft, file), await read(file));
      await rename(draft, target);
    } catch (error) {
      await rm(draft, { recursive: true, force: true });
      // Another process may have been quicker.
      if (!existsSync(target)) throw error;
    }
  }

  private open(folder: string): Promise<Bundle> {
    let bundle = this.opened.get(folder);
    if (!bundle) {
      bundle = Bundle.open(folder, this.pool);
      this.opened.set(folder, bundle);
      bundle.catch(() => this.opened.delete(folder));
    }
    return bundle;
  }
}
