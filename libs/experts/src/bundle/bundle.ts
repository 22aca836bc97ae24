import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ConsiliumError, messageOf, sha256, UsageError } from '#engine';
import { Encoder } from '../features/encoder';
import { layoutSchema } from '../features/layout';
import { Assessor } from '../inference/assessor';
import { ExpertModels } from '../inference/expert-models';
import { fuse, headFile } from '../inference/head';
import type { OnnxPool } from '../inference/onnx-pool';
import { AGREEMENT_TOLERANCE, disagreement } from '../inference/probes';
import type { BundleSummary, FusionInput, FusionResult } from '../pure';
import { readJson } from './json-file';
import { LAYOUT_FILE, type Manifest, MANIFEST_FILE, manifestSchema, summaryOf } from './manifest';

/** A folder of trained models. No ONNX file is loaded until it is first run. */
export class Bundle {
  readonly summary: BundleSummary;
  readonly assessor: Assessor;

  private constructor(
    readonly folder: string,
    readonly manifest: Manifest,
    encoder: Encoder,
    private readonly pool: OnnxPool,
  ) {
    this.summary = summaryOf(manifest);
    this.assessor = new Assessor(new ExpertModels(folder, encoder, pool), manifest.blend);
  }

  /** Throws `UsageError` where the folder is no bundle, or a file is not the one that was trained. */
  static async open(folder: string, pool: OnnxPool): Promise<Bundle> {
    if (!existsSync(join(folder, MANIFEST_FILE))) {
      const cause = existsSync(folder) ? `it has no ${MANIFEST_FILE}` : 'there is no such folder';
      throw new UsageError(`${folder} is not a model bundle: ${cause}. 'consilium train' makes one.`);
    }
    const manifest = await readJson(join(folder, MANIFEST_FILE), manifestSchema);
    await Promise.all(digestsOf(manifest).map(([file, digest]) => requireUnchanged(join(folder, file), digest)));
    return new Bundle(folder, manifest, new Encoder(await readJson(join(folder, LAYOUT_FILE), layoutSchema)), pool);
  }

  /** The files that a result depends on. */
  get files(): string[] {
    return [MANIFEST_FILE, ...digestsOf(this.manifest).map(([file]) => file)];
  }

  async fuse(headId: string, input: FusionInput): Promise<FusionResult> {
    const head = this.manifest.heads.find(({ id }) => id === headId);
    if (!head) throw new ConsiliumError(`bundle ${this.summary.id} has no head ${headId}`);
    return fuse(this.pool, this.folder, head, input, this.manifest.headScales?.[headId]);
  }

  /** Proves that onnxruntime, on this machine, gives what the trainer's frameworks gave. Returns the largest gap. */
  async checkAgreement(): Promise<number> {
    let largest = 0;
    for (const { name } of this.manifest.blend.members) {
      const gap = await disagreement(this.assessor.models, name, this.manifest.probes[name] ?? []);
      if (!(gap <= AGREEMENT_TOLERANCE)) {
        throw new ConsiliumError(`${name} in onnxruntime differs from the trained model by ${gap} in log-odds`);
      }
      largest = Math.max(largest, gap);
    }
    return largest;
  }
}

function digestsOf({ files, heads }: Manifest): [file: string, digest: string][] {
  return [...Object.entries(files), ...heads.map(({ id }): [string, string] => [headFile(id), id])];
}

async function requireUnchanged(path: string, digest: string): Promise<void> {
  const bytes = await readFile(path).catch((error: unknown) => {
    throw new UsageError(`the bundle is incomplete: ${messageOf(error)}`);
  });
  if (!sha256(bytes).startsWith(digest)) {
    throw new UsageError(`${path} has changed since it was trained: its digest is not the one in ${MANIFEST_FILE}`);
  }
}
