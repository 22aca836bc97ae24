import { z } from 'zod';
import type { CorpusPin, EncoderPin } from './pins';

export const passageSchema = z.object({
  /** Twelve hex digits, derived from the content. The same on every back end. */
  id: z.string(),
  corpus: z.string(),
  title: z.string(),
  text: z.string(),
  /** A citation, an address or a file's name, with the page where there is one. */
  source: z.string(),
  /** Comparable only within one search. */
  score: z.number(),
});
export type Passage = z.infer<typeof passageSchema>;

export interface SearchQuery {
  readonly query: string;
  readonly limit: number;
  /** Leaves out the documents that have tags, but none of these. Documents without tags always take part. */
  readonly tags?: readonly string[];
}

export interface SearchRequest extends SearchQuery {
  readonly kind: 'search';
  readonly attachment: CorpusPin;
}

export interface SearchResult {
  /** Best first. Ties break by id. */
  readonly passages: readonly Passage[];
}

export interface EmbedRequest {
  readonly kind: 'embed';
  readonly text: string;
  /** Rounds the vector further, from its six decimals. */
  readonly decimals?: number;
  readonly attachment: EncoderPin;
}

export interface EmbedResult {
  readonly vector: readonly number[];
}

/** The pin travels with the request, so that a fork on another corpus does not reuse the result. */
export function searchRequest(corpus: CorpusPin, query: SearchQuery): SearchRequest {
  return { kind: 'search', ...query, attachment: corpus };
}

export function embedRequest(encoder: EncoderPin, text: string): EmbedRequest {
  return { kind: 'embed', text, attachment: encoder };
}
