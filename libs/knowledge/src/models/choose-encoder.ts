import { basename } from 'node:path';
import { z } from 'zod';
import { UsageError } from '#engine';
import { shortDigest } from '../digest';
import type { EncoderPin, EncoderRecipe, EncoderSetting } from '../pure';
import { KNOWN_ENCODERS, type KnownEncoder, PLAIN_RECIPE } from './known-models';
import { ModelUnavailableError } from './download';
import type { ModelFiles, ModelSource } from './model-files';

type Details = Exclude<EncoderSetting, string>;

const poolingSchema = z.object({ pooling_mode_cls_token: z.boolean(), pooling_mode_mean_tokens: z.boolean() });
const modulesSchema = z.array(z.object({ type: z.string() }));
const lengthSchema = z.object({ max_seq_length: z.int() });
const promptsSchema = z.object({ prompts: z.record(z.string(), z.string()) });

/** The recipe that a sentence-transformers model declares in its own files. */
async function declaredRecipe(files: ModelFiles, source: ModelSource): Promise<EncoderRecipe | undefined> {
  const read = async <T>(name: string, schema: z.ZodType<T>): Promise<T | undefined> =>
    schema.safeParse(await files.json(source, name)).data;
  const pooling = await read('1_Pooling/config.json', poolingSchema);
  if (!pooling || pooling.pooling_mode_cls_token === pooling.pooling_mode_mean_tokens) return undefined;
  const modules = (await read('modules.json', modulesSchema)) ?? [];
  if (modules.some(({ type }) => type.endsWith('.Dense'))) return undefined;
  const prompts = (await read('config_sentence_transformers.json', promptsSchema))?.prompts ?? {};
  return {
    ...PLAIN_RECIPE,
    pooling: pooling.pooling_mode_cls_token ? 'cls' : 'mean',
    normalize: modules.some(({ type }) => type.endsWith('.Normalize')),
    queryPrefix: prompts.query ?? '',
    passagePrefix: prompts.document ?? prompts.passage ?? '',
    maxTokens: (await read('sentence_bert_config.json', lengthSchema))?.max_seq_length ?? PLAIN_RECIPE.maxTokens,
  };
}

function familyOf({ like, model }: Details): KnownEncoder | undefined {
  if (like === undefined) return [...KNOWN_ENCODERS.values()].find(({ family }) => family.test(basename(model)));
  const known = KNOWN_ENCODERS.get(like);
  if (!known) throw new UsageError(`like: ${like} is not one of ${[...KNOWN_ENCODERS.keys()].join(', ')}`);
  return known;
}

export function encoderName(setting: EncoderSetting): string {
  return basename(typeof setting === 'string' ? setting : setting.model);
}

/** Turns a setting into a pin, downloading what is missing. Throws `ModelUnavailableError` where it cannot. */
export async function chooseEncoder(setting: EncoderSetting, files: ModelFiles): Promise<EncoderPin> {
  const known = typeof setting === 'string' ? KNOWN_ENCODERS.get(setting) : undefined;
  const details: Details =
    typeof setting !== 'string'
      ? setting
      : { model: known?.model ?? setting, queryModel: known?.queryModel, revision: known?.revision };
  const { like: _like, model, queryModel, revision, file, ...overrides } = details;
  const family = known ?? familyOf(details);
  if (family?.queryModel && !queryModel) {
    throw new UsageError(`${model} is one of a pair: set the encoder's model and queryModel`);
  }
  const source = { model, revision, file, needsExport: known?.needsExport };
  const locate = async (id: string): Promise<EncoderPin['passages']> => {
    try {
      return (await files.locate({ ...source, model: id })).pin;
    } catch (error) {
      if (!(error instanceof ModelUnavailableError && known?.needsExport)) throw error;
      const name = encoderName(setting);
      throw new ModelUnavailableError(`it must be exported first: consilium corpus export-encoder ${name}`);
    }
  };
  const passages = await locate(model);
  const queries = queryModel === undefined ? undefined : await locate(queryModel);

  const base =
    family?.recipe ??
    (overrides.pooling ? { ...PLAIN_RECIPE, pooling: overrides.pooling } : await declaredRecipe(files, source));
  // A guessed pooling would give plausible vectors that retrieve badly.
  if (!base) throw new UsageError(`${model} does not say how to pool its output: set the encoder's pooling`);
  const recipe = { ...base, ...overrides };
  const id = shortDigest([passages.digest, queries?.digest ?? null, recipe]);
  return { name: encoderName(setting), id, passages, ...(queries && { queries }), recipe };
}
