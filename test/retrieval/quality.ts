import { bootstrap, mean } from '#evaluation/pure';
import type { KnowledgeBase } from '#knowledge';
import type { CorpusPin } from '#knowledge/pure';
import type { Question } from './medquad';

/** The rank among ten passages of the first one from the question's own answer; 0 where none is. */
async function ranks(base: KnowledgeBase, pin: CorpusPin, questions: readonly Question[]): Promise<number[]> {
  const found: number[] = [];
  for (const { text, source } of questions) {
    const passages = await base.search(pin, { query: text, limit: 10 });
    found.push(passages.findIndex((passage) => passage.source === source) + 1);
  }
  return found;
}

function line(label: string, found: readonly number[]): string {
  const gains = found.map((rank) => (rank ? 1 / Math.log2(rank + 1) : 0));
  const { value, low, high } = bootstrap(gains, mean, { resamples: 1000, seed: 1 });
  const recall = mean(found.map((rank) => Number(rank > 0)));
  const [r, n, l, h] = [recall, value, low, high].map((figure) => figure.toFixed(3));
  return `${label.padEnd(40)} n=${String(found.length).padEnd(5)} recall@10 ${r}  nDCG@10 ${n} (${l} to ${h})`;
}

/** Prints recall and nDCG of each method. Reranking is slow, so it gets only the first `reranked` questions. */
export async function measureQuality(
  backEnd: string,
  base: KnowledgeBase,
  corpus: string,
  questions: readonly Question[],
  reranked: number,
): Promise<void> {
  const { reranker, ...pin } = await base.pin([corpus]);
  for (const warning of pin.warnings) console.log(warning);
  const sample = questions.slice(0, reranked);
  for (const method of pin.encoder ? (['bm25', 'dense', 'hybrid'] as const) : (['bm25'] as const)) {
    const found = await ranks(base, { ...pin, method }, questions);
    console.log(line(`${backEnd}, ${method}`, found));
    if (reranker && reranked < questions.length)
      console.log(line('  on the reranked sample', found.slice(0, reranked)));
  }
  if (!reranker || reranked === 0) return;
  console.log(line(`${backEnd}, ${pin.method} reranked`, await ranks(base, { ...pin, reranker }, sample)));
}
