import type { Tensors } from '#onnx';
import type { EncoderPin, EncoderRecipe } from '../pure';
import { innerProduct } from '../vectors';
import type { RunModel, TextModel } from './text-model';

export interface TitledText {
  readonly title: string;
  readonly text: string;
}

function pool(states: Float32Array, tokens: number, { pooling, normalize }: EncoderRecipe): Float32Array {
  const width = states.length / tokens;
  const rows = pooling === 'cls' ? 1 : tokens;
  const sums = new Float64Array(width);
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < width; column++) sums[column]! += states[row * width + column]!;
  }
  const vector = Float32Array.from(sums, (sum) => sum / rows);
  const length = normalize ? Math.sqrt(innerProduct(vector, vector)) || 1 : 1;
  return vector.map((value) => value / length);
}

/** Turns texts into vectors whose inner product is their similarity. */
export class Encoder {
  constructor(
    readonly pin: EncoderPin,
    readonly passageModel: TextModel,
    private readonly queryModel: TextModel,
    private readonly run: RunModel,
  ) {}

  /** The same encoder, run elsewhere. */
  runningOn(run: RunModel): Encoder {
    return new Encoder(this.pin, this.passageModel, this.queryModel, run);
  }

  query(text: string): Promise<Float32Array> {
    const { maxTokens, queryPrefix } = this.pin.recipe;
    return this.embed(this.queryModel, this.queryModel.inputs(maxTokens, queryPrefix + text));
  }

  passage(passage: TitledText): Promise<Float32Array> {
    return this.embed(this.passageModel, this.passageInputs(passage));
  }

  passageInputs({ title, text }: TitledText): Tensors {
    const { maxTokens, passagePrefix, titleAsPair } = this.pin.recipe;
    if (title && titleAsPair) return this.passageModel.inputs(maxTokens, passagePrefix + title, text);
    return this.passageModel.inputs(maxTokens, passagePrefix + (title ? `${title}\n${text}` : text));
  }

  private async embed(model: TextModel, inputs: Tensors): Promise<Float32Array> {
    const states = await model.output(this.run, inputs, ['last_hidden_state', 'token_embeddings']);
    return pool(states, inputs.input_ids!.data.length, this.pin.recipe);
  }
}
