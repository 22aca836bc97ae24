import type { EncoderRecipe } from '../pure';

export interface KnownModel {
  readonly model: string;
  readonly queryModel?: string;
  readonly revision?: string;
  /** Its makers publish PyTorch weights only. */
  readonly needsExport?: true;
}

export interface KnownEncoder extends KnownModel {
  /** Recognises the family in another id or folder name. */
  readonly family: RegExp;
  readonly recipe: EncoderRecipe;
}

export const PLAIN_RECIPE = {
  normalize: true,
  queryPrefix: '',
  passagePrefix: '',
  maxTokens: 512,
  titleAsPair: false,
} as const;

const bge = (size: string): KnownEncoder => ({
  model: `BAAI/bge-${size}-en-v1.5`,
  family: new RegExp(`bge-${size}-en`, 'i'),
  recipe: { ...PLAIN_RECIPE, pooling: 'cls', queryPrefix: 'Represent this sentence for searching relevant passages: ' },
});

export const KNOWN_ENCODERS: ReadonlyMap<string, KnownEncoder> = new Map(
  Object.entries<KnownEncoder>({
    minilm: {
      model: 'Xenova/all-MiniLM-L6-v2',
      // The shipped fusion head was fitted on these very weights.
      revision: '751bff37182d3f1213fa05d7196b954e230abad9',
      family: /all-MiniLM-L6/i,
      recipe: { ...PLAIN_RECIPE, pooling: 'mean', maxTokens: 256 },
    },
    'bge-small': bge('small'),
    'bge-base': bge('base'),
    'bge-large': bge('large'),
    'e5-small': {
      model: 'intfloat/e5-small-v2',
      family: /e5-(small|base|large)/i,
      recipe: { ...PLAIN_RECIPE, pooling: 'mean', queryPrefix: 'query: ', passagePrefix: 'passage: ' },
    },
    medcpt: {
      model: 'ncbi/MedCPT-Article-Encoder',
      queryModel: 'ncbi/MedCPT-Query-Encoder',
      needsExport: true,
      family: /medcpt/i,
      recipe: { ...PLAIN_RECIPE, pooling: 'cls', normalize: false, titleAsPair: true },
    },
    gatortron: {
      model: 'UFNLP/gatortron-base',
      needsExport: true,
      family: /gatortron/i,
      recipe: { ...PLAIN_RECIPE, pooling: 'cls', normalize: false },
    },
  }),
);

export const KNOWN_RERANKERS: ReadonlyMap<string, KnownModel> = new Map(
  Object.entries<KnownModel>({
    'ms-marco': { model: 'cross-encoder/ms-marco-MiniLM-L6-v2' },
    'medcpt-cross': { model: 'ncbi/MedCPT-Cross-Encoder', needsExport: true },
  }),
);
