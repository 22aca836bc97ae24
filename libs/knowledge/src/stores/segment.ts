import { passageTerms } from '../search/terms';
import { alignedCopy, toBytes } from '../vectors';
import { INDEX_FORMAT, type StoredPassage } from './corpus-store';

/** A segment as it is stored: up to `SEGMENT_SIZE` passages with their inverted index. */
export interface SegmentFile {
  readonly format: number;
  readonly passages: readonly StoredPassage[];
  /** How many terms each passage has. */
  readonly lengths: readonly number[];
  readonly terms: readonly string[];
  /** Where each term's postings start, and at last where they all end. */
  readonly starts: readonly number[];
  /** Base64 of 32-bit postings: the passage's row in the high half, the term's count in the low half. */
  readonly postings: string;
}

export const SEGMENT_SIZE = 2048;

export function buildSegment(passages: readonly StoredPassage[]): SegmentFile {
  const byTerm = new Map<string, number[]>();
  const lengths = passages.map((passage, row) => {
    const terms = passageTerms(passage);
    const counts = new Map<string, number>();
    for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
    for (const [term, count] of counts) {
      const postings = byTerm.get(term) ?? [];
      postings.push((row << 16) | Math.min(count, 0xffff));
      byTerm.set(term, postings);
    }
    return terms.length;
  });
  const starts = [0];
  for (const postings of byTerm.values()) starts.push(starts.at(-1)! + postings.length);
  const postings = toBytes(Uint32Array.from([...byTerm.values()].flat())).toString('base64');
  return { format: INDEX_FORMAT, passages, lengths, terms: [...byTerm.keys()], starts, postings };
}

/** A segment in memory. */
export class Segment {
  readonly passages: readonly StoredPassage[];
  readonly lengths: readonly number[];
  readonly totalLength: number;
  private readonly starts: readonly number[];
  private readonly termNumbers: Map<string, number>;
  private readonly postings: Uint32Array;

  constructor(file: SegmentFile) {
    this.passages = file.passages;
    this.lengths = file.lengths;
    this.totalLength = file.lengths.reduce((sum, length) => sum + length, 0);
    this.starts = file.starts;
    this.termNumbers = new Map(file.terms.map((term, number) => [term, number]));
    this.postings = new Uint32Array(alignedCopy(Buffer.from(file.postings, 'base64')));
  }

  postingsOf(term: string): Uint32Array {
    const number = this.termNumbers.get(term);
    return number === undefined
      ? this.postings.subarray(0, 0)
      : this.postings.subarray(this.starts[number], this.starts[number + 1]);
  }
}

// Lucene's defaults, and below its formula, so that the two back ends rank alike.
const K1 = 1.2;
const B = 0.75;

/** Each passage's BM25 score, by segment, with statistics taken over all the segments together. */
export function scoreKeywords(segments: readonly Segment[], terms: readonly string[]): Float64Array[] {
  const total = (count: (segment: Segment) => number): number => segments.reduce((sum, one) => sum + count(one), 0);
  const passages = total((segment) => segment.passages.length);
  const meanLength = total((segment) => segment.totalLength) / passages;
  const scores = segments.map((segment) => new Float64Array(segment.passages.length));
  for (const term of terms) {
    const holders = total((segment) => segment.postingsOf(term).length);
    const rarity = Math.log(1 + (passages - holders + 0.5) / (holders + 0.5));
    segments.forEach((segment, index) => {
      const segmentScores = scores[index]!;
      for (const posting of segment.postingsOf(term)) {
        const row = posting >>> 16;
        const count = posting & 0xffff;
        segmentScores[row]! += (rarity * count) / (count + K1 * (1 - B + (B * segment.lengths[row]!) / meanLength));
      }
    });
  }
  return scores;
}
