import { Memo } from '#engine';
import { OnnxProcess } from '#onnx';
import type { Progress } from '../progress';
import type { EncoderPin, EncoderSetting, KnowledgeSettings, ModelPin } from '../pure';
import { chooseEncoder } from './choose-encoder';
import { ModelUnavailableError } from './download';
import { Encoder } from './encoder';
import { KNOWN_ENCODERS, KNOWN_RERANKERS } from './known-models';
import { type LocalModel, ModelFiles } from './model-files';
import { Reranker } from './reranker';
import { type RunModel, TextModel } from './text-model';

/** A configured model: there, switched off (neither field), or not to be had. */
export interface Choice<Pin> {
  readonly pin?: Pin;
  readonly problem?: string;
}

const EXPORT_ONLY = new Set(
  [...KNOWN_ENCODERS.values(), ...KNOWN_RERANKERS.values()]
    .filter(({ needsExport }) => needsExport)
    .flatMap(({ model, queryModel }) => [model, queryModel]),
);

async function choose<Pin>(setting: unknown, find: () => Promise<Pin>): Promise<Choice<Pin>> {
  if (setting === 'none') return {};
  try {
    return { pin: await find() };
  } catch (error) {
    if (error instanceof ModelUnavailableError) return { problem: error.message };
    throw error;
  }
}

/** Chooses the configured models, and loads pinned ones. */
export class Models {
  readonly files: ModelFiles;
  private readonly process: OnnxProcess;
  private readonly run: RunModel = (model, inputs) => this.process.run(model, inputs);
  private readonly encoderChoices = new Memo<Choice<EncoderPin>>(8);
  private readonly rerankerChoices = new Memo<Choice<ModelPin>>(1);
  private readonly loaded = new Memo<TextModel>(8);

  constructor(
    private readonly settings: KnowledgeSettings,
    progress: Progress,
  ) {
    this.files = new ModelFiles(settings, progress);
    this.process = new OnnxProcess(settings.threads);
  }

  chooseEncoder(setting: EncoderSetting): Promise<Choice<EncoderPin>> {
    return this.encoderChoices.get(JSON.stringify(setting), () =>
      choose(setting, () => chooseEncoder(setting, this.files)),
    );
  }

  chooseReranker(): Promise<Choice<ModelPin>> {
    const { reranker } = this.settings;
    const source = KNOWN_RERANKERS.get(reranker) ?? { model: reranker };
    return this.rerankerChoices.get(reranker, () =>
      choose(reranker, async () => (await this.files.locate(source)).pin),
    );
  }

  async encoder(pin: EncoderPin): Promise<Encoder> {
    const passageModel = await this.load(pin.passages);
    return new Encoder(pin, passageModel, pin.queries ? await this.load(pin.queries) : passageModel, this.run);
  }

  async reranker(pin: ModelPin): Promise<Reranker> {
    return new Reranker(await this.load(pin), this.run);
  }

  close(): void {
    this.process.close();
  }

  private load(pin: ModelPin): Promise<TextModel> {
    return this.loaded.get(pin.digest, async () => TextModel.load(await this.locatePinned(pin), this.files));
  }

  /** The pinned weights may lie in another folder on this replica, but other weights never stand in for them. */
  private async locatePinned(pin: ModelPin): Promise<LocalModel> {
    let cause = 'its files have changed';
    try {
      const found = await this.files.locate({ ...pin, needsExport: EXPORT_ONLY.has(pin.model) });
      if (found.pin.digest === pin.digest) return found;
    } catch (error) {
      cause = (error as Error).message;
    }
    const same = (await this.configuredModels()).find((model) => model?.digest === pin.digest);
    if (same) return this.files.locate(same);
    throw new ModelUnavailableError(`The pinned model ${pin.model} (${pin.digest.slice(0, 12)}) is missing: ${cause}`);
  }

  private async configuredModels(): Promise<(ModelPin | undefined)[]> {
    const encoder = (await this.chooseEncoder(this.settings.encoder)).pin;
    const reportEncoder = (await this.chooseEncoder(this.settings.reportEncoder)).pin;
    return [encoder?.passages, encoder?.queries, reportEncoder?.passages, (await this.chooseReranker()).pin];
  }
}
