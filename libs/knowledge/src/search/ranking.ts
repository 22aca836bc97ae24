import type { Passage } from '../pure';

/** From Cormack, Clarke and Büttcher's reciprocal rank fusion (SIGIR 2009). */
const RANK_CONSTANT = 60;

const compareText = (a: string, b: string): number => (a < b ? -1 : Number(a > b));

/** The best `limit` passages, each once even if several files or corpora hold it. */
export function best(passages: readonly Passage[], limit: number): Passage[] {
  const seen = new Set<string>();
  return passages
    .toSorted((a, b) => b.score - a.score || compareText(a.id, b.id) || compareText(a.corpus, b.corpus))
    .filter(({ id }) => !seen.has(id) && seen.add(id))
    .slice(0, limit);
}

export function fuseRankings(rankings: readonly (readonly Passage[])[], limit: number): Passage[] {
  const fused = new Map<string, Passage>();
  for (const ranking of rankings) {
    ranking.forEach((passage, index) => {
      const score = (fused.get(passage.id)?.score ?? 0) + 1 / (RANK_CONSTANT + index + 1);
      fused.set(passage.id, { ...passage, score });
    });
  }
  return best([...fused.values()], limit);
}
