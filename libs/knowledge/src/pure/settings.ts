import { z } from 'zod';

export const SEARCH_METHODS = ['hybrid', 'bm25', 'dense'] as const;
export type SearchMethod = (typeof SEARCH_METHODS)[number];

/** The corpus that ships with the product. */
export const STARTER_CORPUS = 'starter';

/** A name is also part of a folder's name and of an Elasticsearch index's. */
export const corpusNameSchema = z
  .string()
  .regex(/^[a-z0-9][a-z0-9_-]{0,47}$/, 'a corpus name has up to 48 lower-case letters, digits, - and _');

/** A workflow's choice of corpora: a list, or names with commas between them. Empty means every corpus. */
export const corporaSchema = z
  .preprocess(
    (value) => (typeof value === 'string' ? value.split(/[\s,]+/).filter(Boolean) : value),
    z.array(corpusNameSchema),
  )
  .default([]);

const encoderDetailsSchema = z.strictObject({
  /** The known encoder whose pooling, prefixes and limits apply wherever they are not given here. */
  like: z.string().optional(),
  /** A Hugging Face id or a folder. */
  model: z.string().min(1),
  /** The second model of a pair, such as MedCPT's query encoder. */
  queryModel: z.string().min(1).optional(),
  revision: z.string().min(1).optional(),
  /** The ONNX file, relative to the model. */
  file: z.string().min(1).optional(),
  pooling: z.enum(['mean', 'cls']).optional(),
  normalize: z.boolean().optional(),
  queryPrefix: z.string().optional(),
  passagePrefix: z.string().optional(),
  maxTokens: z.int().min(8).optional(),
});

/** `none`, a known encoder's name, a Hugging Face id, a folder, or the details in full. */
const encoderSettingSchema = z.union([z.string().min(1), encoderDetailsSchema]);
export type EncoderSetting = z.infer<typeof encoderSettingSchema>;

export const knowledgeSettingsSchema = z
  .strictObject({
    method: z.enum(SEARCH_METHODS).default('hybrid').describe('`hybrid`, `bm25` or `dense`.'),
    encoder: encoderSettingSchema
      .default('minilm')
      .describe("For passages: `none`, a known encoder's name, a Hugging Face id, a folder, or the details in full."),
    reportEncoder: encoderSettingSchema.default('minilm').describe("The same, for the panel's report."),
    reranker: z.string().min(1).default('none').describe('A cross-encoder that orders the passages again.'),
    rerankDepth: z
      .int()
      .min(1)
      .max(200)
      .default(20)
      .describe('Passages that are reranked, or all that are asked for if more.'),
    chunkTokens: z.int().min(16).max(8192).default(224).describe("A passage's length, for files added from now on."),
    chunkOverlap: z.int().min(0).default(32).describe('Tokens that neighbouring passages share.'),
    modelsDir: z.string().min(1).optional().describe('Default: `consilium/models` in `XDG_CACHE_HOME` or `~/.cache`.'),
    hubUrl: z.url().optional().describe('Default: `HF_ENDPOINT`, or Hugging Face.'),
    offline: z.boolean().default(false).describe('Never download. `HF_HUB_OFFLINE` does the same.'),
    threads: z.int().min(1).default(1).describe('Of each ONNX process.'),
    indexers: z
      .int()
      .min(1)
      .optional()
      .describe("Processes that compute a corpus's vectors. Default: the cores, up to 4."),
    elasticsearch: z
      .strictObject({
        url: z
          .url({ protocol: /^https?$/ })
          .optional()
          .describe('Turns Elasticsearch on. Also `CONSILIUM_ELASTICSEARCH_URL`.'),
        apiKey: z.string().min(1).optional().describe('In place of a user and a password.'),
        username: z.string().min(1).optional().describe('For basic authentication.'),
        password: z.string().min(1).optional().describe("That user's."),
        caFile: z.string().min(1).optional().describe('A PEM file of the authority to trust.'),
        indexPrefix: corpusNameSchema.default('consilium').describe("Starts every index's name."),
        knn: z.boolean().default(true).describe('Whether new indices get a vector field.'),
      })
      .prefault({}),
  })
  .refine(({ chunkTokens, chunkOverlap }) => chunkOverlap * 2 <= chunkTokens, {
    path: ['chunkOverlap'],
    message: 'must be at most half of chunkTokens',
  });

export type KnowledgeSettings = z.infer<typeof knowledgeSettingsSchema>;
