import { join } from 'node:path';
import type { Tokenizer } from '@huggingface/tokenizers';
import { LRUCache } from 'lru-cache';
import { ConsiliumError, messageOf } from '#engine';
import type { Tensor, Tensors } from '#onnx';
import type { LocalModel, ModelFiles } from './model-files';

export type RunModel = (model: string, inputs: Tensors) => Promise<Tensors>;

/** No token is longer than this on average, so the rest of a long text need not be tokenized. */
const MOST_CHARACTERS_PER_TOKEN = 24;

/** A transformer with its tokenizer. Each text runs alone and unpadded, so its result has no neighbours. */
export class TextModel {
  private readonly wordLengths = new LRUCache<string, number>({ max: 200_000 });

  private constructor(
    private readonly path: string,
    private readonly tokenizer: Tokenizer,
  ) {}

  static async load({ folder, pin }: LocalModel, files: ModelFiles): Promise<TextModel> {
    const { Tokenizer } = await import('@huggingface/tokenizers');
    const read = async (name: string): Promise<object> => (await files.json({ model: folder }, name)) as object;
    const tokenizer = new Tokenizer(await read('tokenizer.json'), await read('tokenizer_config.json'));
    return new TextModel(join(folder, pin.file), tokenizer);
  }

  /** How many tokens one word takes. */
  readonly tokensIn = (word: string): number => {
    const length = this.wordLengths.get(word) ?? this.tokenizer.tokenize(word).length;
    this.wordLengths.set(word, length);
    return length;
  };

  /** The model's inputs for a text or a pair. What is too long loses its end, but keeps the closing token. */
  inputs(maxTokens: number, text: string, second?: string): Tensors {
    const room = maxTokens * MOST_CHARACTERS_PER_TOKEN;
    const { ids, token_type_ids: types = ids.map(() => 0) } = this.tokenizer.encode(text.slice(0, room), {
      text_pair: second?.slice(0, room),
      return_token_type_ids: true,
    });
    const tensor = (values: readonly number[]): Tensor => {
      const kept = values.length > maxTokens ? [...values.slice(0, maxTokens - 1), ...values.slice(-1)] : values;
      return { dims: [1, kept.length], data: BigInt64Array.from(kept, BigInt) };
    };
    return { input_ids: tensor(ids), attention_mask: tensor(ids.map(() => 1)), token_type_ids: tensor(types) };
  }

  /** Runs the model, and returns the first of the named outputs that it has. */
  async output(run: RunModel, inputs: Tensors, names: readonly string[]): Promise<Float32Array> {
    const outputs = await run(this.path, inputs).catch((error: unknown) => {
      const cause = messageOf(error);
      const fix = /IR version|opset/i.test(cause) ? '; export it again with: consilium corpus export-encoder' : '';
      throw new ConsiliumError(`${this.path} cannot be run: ${cause}${fix}`);
    });
    const data = names.map((name) => outputs[name]?.data).find(Boolean);
    if (data instanceof Float32Array) return data;
    throw new ConsiliumError(`${this.path} gives ${Object.keys(outputs).join(', ')}, and not ${names.join(' or ')}`);
  }
}
