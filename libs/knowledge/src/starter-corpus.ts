import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Memo } from '#engine';
import { describeEncoder } from './corpus-editor';
import { shortDigest } from './digest';
import { estimateTokensIn } from './documents/chunk';
import { type PreparedFile, prepareFile } from './documents/prepare-file';
import { namesIn, readIfPresent } from './files';
import type { Models } from './models/models';
import type { Progress } from './progress';
import { type EncoderPin, STARTER_CORPUS } from './pure';
import {
  type CorpusStore,
  type CorpusSummary,
  manifestOf,
  type StoredPassage,
  summaryOf,
  versionOf,
} from './stores/corpus-store';
import { alignedCopy, toBytes } from './vectors';

/** Free of settings and tokenizers, so that every replica cuts the notes alike, and a note stays whole. */
const CHUNKING = { tokens: 400, overlap: 40, tokensIn: estimateTokensIn };

/** The notes that ship with the product. Any process can put them into any store when they are first needed. */
export class StarterCorpus {
  private notes?: Promise<PreparedFile[]>;
  private readonly stored = new Memo<CorpusSummary>(4);

  constructor(
    private readonly folder: string,
    private readonly store: CorpusStore,
    private readonly models: Models,
    private readonly progress: Progress,
  ) {}

  /** The version that this release's notes have under an encoder. */
  async version(encoder: EncoderPin | undefined): Promise<string> {
    return versionOf(
      (await this.read()).map(({ file }) => file),
      encoder,
    );
  }

  ensure(encoder: EncoderPin | undefined): Promise<CorpusSummary> {
    return this.stored.get(encoder?.id ?? '', () => this.put(encoder));
  }

  /** For when the store has lost it. */
  forget(encoder: EncoderPin | undefined): void {
    this.stored.forget(encoder?.id ?? '');
  }

  private read(): Promise<PreparedFile[]> {
    return (this.notes ??= namesIn(this.folder).then((names) =>
      Promise.all(
        names
          .filter((name) => name.endsWith('.md') && name !== 'README.md')
          .map(async (name) => prepareFile(name, await readFile(join(this.folder, name)), CHUNKING)),
      ),
    ));
  }

  private async put(pin: EncoderPin | undefined): Promise<CorpusSummary> {
    const notes = await this.read();
    const known = await this.store.manifest({ name: STARTER_CORPUS, version: await this.version(pin) });
    const encoder = pin && (known?.encoder ?? (await describeEncoder(await this.models.encoder(pin))));
    const manifest = manifestOf(
      STARTER_CORPUS,
      notes.map(({ file }) => file),
      encoder,
    );
    const corpus = summaryOf(manifest);
    await this.store.write(
      manifest,
      notes.flatMap(({ passages }) => passages),
    );
    if (pin && (await this.store.countVectors(corpus)) < corpus.passages) {
      const bar = this.progress('Indexing the starter corpus', corpus.passages);
      let done = 0;
      const embed = (passage: StoredPassage): Promise<Float32Array> =>
        this.vector(pin, passage).finally(() => bar.update(++done));
      await this.store.fillVectors(corpus, (passages) => Promise.all(passages.map(embed))).finally(() => bar.stop());
    }
    if (!known) {
      const current = (await this.store.list()).find(({ name }) => name === STARTER_CORPUS);
      await this.store.swap(STARTER_CORPUS, current?.version, corpus);
    }
    return corpus;
  }

  /** Kept beside the models, so that a new data folder does not pay for them again. */
  private async vector(pin: EncoderPin, passage: StoredPassage): Promise<Float32Array> {
    const path = join(this.models.files.cache, 'starter-vectors', shortDigest([pin.id, passage.title, passage.text]));
    const kept = await readIfPresent(path);
    if (kept) return new Float32Array(alignedCopy(kept));
    const vector = await (await this.models.encoder(pin)).passage(passage);
    await this.models.files.remember(path, toBytes(vector));
    return vector;
  }
}
