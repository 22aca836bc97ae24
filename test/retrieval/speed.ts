import { join } from 'node:path';
import { InferenceSession, Tensor } from 'onnxruntime-node';
import { seededRandom } from '#engine';
import { quantile } from '#evaluation/pure';
import type { KnowledgeBase } from '#knowledge';
import type { EncoderPin } from '#knowledge/pure';
import type { Collection } from './medquad';
import type { Stopwatch } from './stopwatch';

const QUERIES = 300;
const quiet = (): void => undefined;

/** Compares indexing, from chunks to stored vectors, with onnxruntime alone on ready-made tensors. One thread each. */
export async function measureIndexing(
  base: KnowledgeBase,
  pin: EncoderPin,
  { files }: Collection,
  seconds: Stopwatch,
): Promise<void> {
  const corpus = (await base.editor.addText('indexing', files, quiet)).corpus!;
  const indexing = await seconds(() => base.editor.fillVectors(corpus));

  const encoder = await base.models.encoder(pin);
  const everything = { corpora: [corpus], terms: [], tags: [], limit: corpus.passages };
  const passages = await base.store.searchVectors(everything, new Float32Array(corpus.encoder!.dimensions));
  const feeds = passages.map((passage) => {
    const inputs = Object.entries(encoder.passageInputs(passage));
    return Object.fromEntries(inputs.map(([name, { data, dims }]) => [name, new Tensor(data, dims)]));
  });
  const path = join(base.models.files.folderOf(pin.passages), pin.passages.file);
  const session = await InferenceSession.create(path, { intraOpNumThreads: 1, interOpNumThreads: 1 });
  const bare = await seconds(async () => {
    for (const feed of feeds) await session.run(feed);
  });
  const rate = (time: number): string => (corpus.passages / time).toFixed(1);
  console.log(
    `indexing ${corpus.passages} passages: ${rate(indexing)} a second, against ${rate(bare)} for bare onnxruntime ` +
      `(${Math.round((100 * bare) / indexing)}%)`,
  );
}

/**
 * Times distinct hybrid queries, their encoding included, over the whole collection. The passages'
 * vectors are random: an exact scan costs the same whatever they hold, and real ones take half an hour.
 */
export async function measureLatency(
  base: KnowledgeBase,
  { files, questions }: Collection,
  seconds: Stopwatch,
): Promise<void> {
  const reading = await seconds(() => base.editor.addText('latency', files, quiet));
  const corpus = (await base.store.list()).find(({ name }) => name === 'latency')!;
  console.log(`all of MedQuAD, ${corpus.passages} passages: searchable by keyword after ${reading.toFixed(1)} s`);
  const random = seededRandom(1);
  const randomVector = (): Float32Array => new Float32Array(corpus.encoder!.dimensions).map(() => random() - 0.5);
  await base.store.fillVectors(corpus, async (passages) => passages.map(randomVector));

  const pin = await base.pin(['latency']);
  const times: number[] = [];
  for (const query of [...new Set(questions.map(({ text }) => text))].slice(0, QUERIES + 1)) {
    times.push(1000 * (await seconds(() => base.search(pin, { query, limit: 10 }))));
  }
  const [median, tail] = [0.5, 0.95].map((share) => quantile(times.slice(1), share).toFixed(1));
  console.log(
    `${pin.method} query: median ${median} ms, 95th percentile ${tail} ms (${times[0]!.toFixed(0)} ms to load)`,
  );
}
