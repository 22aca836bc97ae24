import { createHash } from 'node:crypto';
import { createReadStream, existsSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { messageOf, UsageError } from '#engine';
import { shortDigest } from '../digest';
import { writeAtomically } from '../files';
import type { Progress } from '../progress';
import type { KnowledgeSettings, ModelPin } from '../pure';
import { download, HubSilentError, ModelUnavailableError } from './download';

export interface ModelSource {
  readonly model: string;
  readonly revision?: string;
  readonly file?: string;
  readonly needsExport?: boolean;
}

/** A model whose files are on this machine. */
export interface LocalModel {
  readonly pin: ModelPin;
  readonly folder: string;
}

const HUB_ID = /^\w[\w.-]*\/\w[\w.-]*$/;
const ONNX_FILES = ['onnx/model.onnx', 'model.onnx'] as const;
const FIRST_ANSWER_SECONDS = 5;
const STALL_SECONDS = 120;
const SILENT_HUB_RETRY_MS = 600_000;

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

/** Finds models in folders, in the per-user cache, or on the hub. */
export class ModelFiles {
  readonly cache: string;
  readonly hub: string;
  readonly offline: boolean;
  private hubAnswered = false;

  constructor(
    settings: Pick<KnowledgeSettings, 'modelsDir' | 'hubUrl' | 'offline'>,
    private readonly progress: Progress,
  ) {
    const { XDG_CACHE_HOME, HF_ENDPOINT, HF_HUB_OFFLINE = '' } = process.env;
    this.cache = resolve(
      settings.modelsDir ?? join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'consilium', 'models'),
    );
    this.hub = (settings.hubUrl ?? (HF_ENDPOINT || 'https://huggingface.co')).replace(/\/+$/, '');
    this.offline = settings.offline || /^(1|true|yes|on)$/i.test(HF_HUB_OFFLINE);
  }

  folderOf({ model, revision = 'main' }: ModelSource): string {
    if (isFolder(model)) return resolve(model);
    if (!HUB_ID.test(model)) throw new UsageError(`${model} is not a known model, a Hugging Face id or a folder`);
    return join(this.cache, model.replace('/', '--'), encodeURIComponent(revision));
  }

  async locate(source: ModelSource): Promise<LocalModel> {
    const folder = this.folderOf(source);
    const file = source.file ?? ONNX_FILES.find((name) => existsSync(join(folder, name))) ?? ONNX_FILES[0];
    // The small file goes first: it shows quickly whether the hub answers at all.
    const needed = ['tokenizer_config.json', 'tokenizer.json', file];
    for (const name of needed) {
      if (await this.has(source, name)) continue;
      throw new ModelUnavailableError(
        `${source.model} has no ${name}; make it with: consilium corpus export-encoder ${source.model}`,
      );
    }
    const digest = await this.digestOf(needed.slice(1).map((name) => join(folder, name)));
    const model = isFolder(source.model) ? folder : source.model;
    return { folder, pin: { model, revision: source.revision ?? 'main', file, digest } };
  }

  /** One of a model's JSON files, or undefined where it has none. */
  async json(source: ModelSource, name: string): Promise<unknown> {
    if (!(await this.has(source, name))) return undefined;
    const path = join(this.folderOf(source), name);
    try {
      return JSON.parse(await readFile(path, 'utf8'));
    } catch (error) {
      throw new UsageError(`${path} cannot be read (${messageOf(error)}); delete it to have it fetched again`);
    }
  }

  private async has(source: ModelSource, name: string): Promise<boolean> {
    const path = join(this.folderOf(source), name);
    if (existsSync(path)) return true;
    if (isFolder(source.model) || source.needsExport || existsSync(`${path}.absent`)) return false;
    if (this.offline) throw new ModelUnavailableError(`${source.model} is not in ${this.cache}, and downloads are off`);
    const silentMark = join(this.cache, `silent-${shortDigest(this.hub)}`);
    const silentAt = statSync(silentMark, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - silentAt < SILENT_HUB_RETRY_MS) {
      throw new ModelUnavailableError(`${new URL(this.hub).host} was silent, and is asked again after ten minutes`);
    }
    try {
      const found = await download({
        url: `${this.hub}/${source.model}/resolve/${encodeURIComponent(source.revision ?? 'main')}/${name}`,
        path,
        label: source.model,
        patienceSeconds: this.hubAnswered || !name.endsWith('.json') ? STALL_SECONDS : FIRST_ANSWER_SECONDS,
        progress: this.progress,
      });
      this.hubAnswered = true;
      // An optional file that the model lacks must not be asked for at every start.
      if (!found && name.endsWith('.json') && !name.startsWith('tokenizer')) await this.remember(`${path}.absent`, '');
      return found;
    } catch (error) {
      if (error instanceof HubSilentError) await this.remember(silentMark, '');
      throw error;
    }
  }

  /** Hashing a gigabyte of weights takes seconds, so the digest is kept until a file changes. */
  private async digestOf(paths: readonly string[]): Promise<string> {
    const stamps = paths.map((path) => [path, statSync(path).size, statSync(path).ctimeMs]);
    const memo = join(this.cache, 'digests', shortDigest(stamps));
    if (existsSync(memo)) return readFile(memo, 'utf8');
    const hash = createHash('sha256');
    for (const path of paths) {
      for await (const chunk of createReadStream(path, { highWaterMark: 1 << 22 })) hash.update(chunk as Buffer);
    }
    const digest = hash.digest('hex');
    await this.remember(memo, digest);
    return digest;
  }

  /** The cache may be mounted read-only, which only costs time. */
  async remember(path: string, content: string | Uint8Array): Promise<void> {
    await writeAtomically(path, content).catch(() => undefined);
  }
}
