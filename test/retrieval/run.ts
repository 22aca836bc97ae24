// `npm run bench:retrieval`, on a .tar.gz of MedQuAD's XML folders. --only picks the parts to measure, --reranked says
// how many questions are reranked, and --keep DIR keeps the indices for the next run. The figures are in
// docs/knowledge-base.md.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { messageOf } from '#engine';
import { KnowledgeBase, openStore } from '#knowledge';
import { knowledgeSettingsSchema } from '#knowledge/pure';
import { dataset } from '#test/datasets';
import { readMedquad } from './medquad';
import { measureQuality } from './quality';
import { measureIndexing, measureLatency } from './speed';
import { cpuTime, wallTime } from './stopwatch';

const { values: flags } = parseArgs({
  options: {
    medquad: { type: 'string', default: dataset('medquad', 'medquad-xml.tar.gz') },
    part: { type: 'string', default: 'NINDS' },
    half: { type: 'string', default: 'test' },
    encoder: { type: 'string', default: 'minilm' },
    reranker: { type: 'string', default: 'ms-marco' },
    reranked: { type: 'string', default: '150' },
    only: { type: 'string', default: 'embedded,elasticsearch,indexing,latency' },
    keep: { type: 'string' },
    cpu: { type: 'boolean', default: false },
  },
});

const watch = flags.cpu ? cpuTime : wallTime;
const CORPUS = 'medquad';
const scratch = mkdtempSync(join(tmpdir(), 'consilium-retrieval-'));

async function withBase(
  folder: string,
  overrides: object,
  work: (base: KnowledgeBase) => Promise<void>,
): Promise<void> {
  const settings = knowledgeSettingsSchema.parse({
    method: 'hybrid',
    encoder: flags.encoder,
    indexers: 1,
    ...overrides,
  });
  const base = new KnowledgeBase({
    settings,
    store: await openStore(settings.elasticsearch, folder),
    starterFolder: '',
  });
  await work(base).finally(() => base.close());
}

async function quality(backEnd: string, elasticsearch: object): Promise<void> {
  const { files, questions } = await readMedquad(flags.medquad, flags.part);
  await withBase(flags.keep ?? scratch, { reranker: flags.reranker, elasticsearch }, async (base) => {
    const corpus = (await base.editor.addText(CORPUS, files, console.error)).corpus!;
    console.log(
      `${backEnd}: ${corpus.passages} passages, ${questions.length} questions, scoring the ${flags.half} half`,
    );
    await base.editor.fillVectors(corpus);
    const asked = questions.filter(({ half }) => half === flags.half);
    await measureQuality(backEnd, base, CORPUS, asked, Number(flags.reranked));
    if (flags.keep) return;
    await base.editor.remove(CORPUS);
    await base.editor.prune(CORPUS);
  });
}

async function main(): Promise<void> {
  const wanted = flags.only.split(',');
  const { CONSILIUM_ELASTICSEARCH_URL: url, CONSILIUM_KNOWLEDGE_ELASTICSEARCH_API_KEY: apiKey } = process.env;
  if (wanted.includes('embedded')) await quality('embedded', {});
  if (wanted.includes('elasticsearch')) {
    if (url) await quality('Elasticsearch', { url, apiKey, indexPrefix: 'consilium-bench' });
    else console.log('Elasticsearch was not measured: CONSILIUM_ELASTICSEARCH_URL is not set.');
  }
  await withBase(scratch, {}, async (base) => {
    const { pin, problem } = await base.models.chooseEncoder(flags.encoder);
    if (!pin) return console.log(`Speed was not measured: ${problem ?? 'there is no encoder'}.`);
    if (wanted.includes('indexing'))
      await measureIndexing(base, pin, await readMedquad(flags.medquad, flags.part), watch);
    if (wanted.includes('latency')) await measureLatency(base, await readMedquad(flags.medquad, ''), watch);
  });
}

main()
  .catch((error: unknown) => {
    console.error(messageOf(error));
    process.exitCode = 1;
  })
  .finally(() => rmSync(scratch, { recursive: true, force: true }));
