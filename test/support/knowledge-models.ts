import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { seededRandom } from '#engine';
import { cleanEnvironment, scratchFolder } from './data-folder';
import { projectRoot } from './project-root';

const LETTERS = [...'abcdefghijklmnopqrstuvwxyz0123456789'];
const WORDS = 'kidney renal seizure convulsion stroke tremor query passage'.split(' ');
const SYNONYMS: Record<string, string> = { renal: 'kidney', convulsion: 'seizure' };
const VOCABULARY = ['[UNK]', '[CLS]', '[SEP]', ...WORDS, ...LETTERS, ...LETTERS.map((letter) => `##${letter}`)];

// Just enough of Protocol Buffers to write an ONNX file.
const varint = (n: number): number[] => (n < 128 ? [n] : [(n & 127) | 128, ...varint(n >>> 7)]);
const integer = (field: number, value: number) => Buffer.from([...varint(field << 3), ...varint(value)]);
function nested(field: number, ...parts: (Buffer | string)[]): Buffer {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.from([...varint((field << 3) | 2), ...varint(body.length)]), body]);
}
const [FLOAT, INT64] = [1, 7];
const declared = (field: number, name: string, type: number) =>
  nested(field, nested(1, name), nested(2, nested(1, integer(1, type))));
const node = (op: string, inputs: string[], output: string) =>
  nested(1, ...inputs.map((input) => nested(1, input)), nested(2, output), nested(4, op));

function writeModel(rows: number[][], nodes: Buffer[], output: string): string {
  const table = [integer(1, rows.length), integer(1, rows[0]!.length), integer(2, FLOAT), nested(8, 'table')];
  const weights = nested(5, ...table, nested(9, Buffer.from(Float32Array.from(rows.flat()).buffer)));
  const graph = [...nodes, nested(2, 'tiny'), weights, declared(11, 'input_ids', INT64), declared(12, output, FLOAT)];
  const tokenizer = {
    added_tokens: [],
    normalizer: { type: 'BertNormalizer', lowercase: true, clean_text: true },
    pre_tokenizer: { type: 'BertPreTokenizer' },
    post_processor: { type: 'BertProcessing', cls: ['[CLS]', 1], sep: ['[SEP]', 2] },
    decoder: null,
    model: {
      type: 'WordPiece',
      unk_token: '[UNK]',
      continuing_subword_prefix: '##',
      vocab: Object.fromEntries(VOCABULARY.map((token, id) => [token, id])),
    },
  };
  const folder = scratchFolder();
  mkdirSync(join(folder, 'onnx'));
  writeFileSync(
    join(folder, 'onnx/model.onnx'),
    Buffer.concat([integer(1, 8), nested(8, integer(2, 17)), nested(7, ...graph)]),
  );
  writeFileSync(join(folder, 'tokenizer.json'), JSON.stringify(tokenizer));
  writeFileSync(join(folder, 'tokenizer_config.json'), '{}');
  return folder;
}

/**
 * A real ONNX encoder of a few kilobytes, which needs no download: a table of word vectors. It knows
 * that "renal" means "kidney" and "convulsion" means "seizure", which no keyword search does.
 */
export function tinyEncoder(seed = 1, dimensions = 16): { model: string; pooling: 'mean' } {
  const rows = VOCABULARY.map((token) => {
    const random = seededRandom(`${seed} ${SYNONYMS[token] ?? token}`);
    return Array.from({ length: dimensions }, () => (random() - 0.5) * (WORDS.includes(token) ? 100 : 1));
  });
  const nodes = [node('Gather', ['table', 'input_ids'], 'last_hidden_state')];
  return { model: writeModel(rows, nodes, 'last_hidden_state'), pooling: 'mean' };
}

/** The folder of a real ONNX cross-encoder whose score is how often the word "tremor" occurs. */
export function tinyReranker(): string {
  const nodes = [node('Gather', ['table', 'input_ids'], 'counts'), node('ReduceSum', ['counts'], 'logits')];
  return writeModel(
    VOCABULARY.map((token) => [Number(token === 'tremor')]),
    nodes,
    'logits',
  );
}

/** Like `describe`, but visibly skipped where the model that `settings` names is not cached and cannot be fetched. */
export function describeWithModel(
  name: string,
  settings: { encoder?: string; reranker?: string },
  tests: () => void,
): void {
  const probe = `
    const { Models } = require('./dist/libs/knowledge/src/models/models');
    const settings = require('#knowledge/pure').knowledgeSettingsSchema.parse(JSON.parse(process.argv[1]));
    const models = new Models(settings, () => ({ update() {}, stop() {} }));
    (settings.reranker === 'none' ? models.chooseEncoder(settings.encoder) : models.chooseReranker())
      .then(({ problem }) => console.log(problem ?? ''));`;
  // Only the default encoder is worth a download.
  const asked = JSON.stringify({ ...settings, offline: settings.encoder !== 'minilm' });
  const options = { cwd: projectRoot, env: cleanEnvironment(), encoding: 'utf8' } as const;
  const { status, stdout, stderr } = spawnSync(process.execPath, ['-e', probe, asked], options);
  if (status !== 0) throw new Error(stderr);
  if (stdout.trim()) describe.skip(`${name} (${stdout.trim()})`, tests);
  else describe(name, tests);
}
