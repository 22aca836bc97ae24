import { compareText } from '#engine';
import type { Passage } from '../pure';

/** Chosen on the validation half of the retrieval benchmark. */
const VECTOR_WEIGHT = 0.6;

/** The best `limit` passages, each once even if several files or corpora hold it. */
export function best(passages: readonly Passage[], limit: number): Passage[] {
  const seen = new Set<string>();
  return passages
    .toSorted((a, b) => b.score - a.score || compareText(a.id, b.id) || compareText(a.corpus, b.corpus))
    .filter(({ id }) => !seen.has(id) && seen.add(id))
    .slice(0, limit);
}

/**
 * Joins two rankings, each best first, by a weighted sum of scores scaled to lie between 0 and 1.
 * Unlike weighted ranks, this lets the one passage that holds a rare word stand out.
 */
export function fuseRankings(byVector: readonly Passage[], byKeyword: readonly Passage[], limit: number): Passage[] {
  const fused = new Map<string, Passage>();
  const add = (ranking: readonly Passage[], weight: number, floor: number): void => {
    const range = (ranking[0]?.score ?? floor) - floor;
    for (const passage of ranking) {
      const share = range > 0 ? (passage.score - floor) / range : 1;
      fused.set(passage.id, { ...passage, score: (fused.get(passage.id)?.score ?? 0) + weight * share });
    }
  };
  // BM25 has a true zero, and an inner product has none.
  add(byVector, VECTOR_WEIGHT, byVector.at(-1)?.score ?? 0);
  add(byKeyword, 1 - VECTOR_WEIGHT, 0);
  return best([...fused.values()], limit);
}
