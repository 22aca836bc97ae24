import { z, type ZodType } from 'zod';
import type { Band } from '../bands';
import type { Citable } from './citations';

const MOST_CITATIONS = 6;

const text = z.string().trim().min(1);
const probability = z.number().min(0).max(1);
const confidence = z.int().min(1).max(3);
const bandName = (bands: readonly Band[]): ZodType<string> => z.enum(bands.map(({ name }) => name));

/**
 * A server that follows the schema can cite only what exists. The answer of one that does not is still taken,
 * and its false citations are flagged.
 */
function citations(citable: Citable): ZodType<string[]> {
  const label = citable.size > 0 ? z.string().meta({ enum: [...citable.keys()] }) : z.string();
  return z.array(label).meta({ maxItems: Math.min(MOST_CITATIONS, citable.size) });
}

interface Argued {
  readonly reason: string;
  readonly citations: readonly string[];
  readonly confidence: number;
}

export type OpinionAnswer = Argued & ({ readonly vote: string } | { readonly probability: number });
export type RevisionAnswer = Argued & { readonly answer: 'agree' | 'disagree'; readonly alternative?: string };

export interface LeaderAnswer {
  readonly report: string;
  readonly verdict: string;
  readonly action?: 'yes' | 'no';
}

export function voteSchema(bands: readonly Band[], citable: Citable): ZodType<OpinionAnswer> {
  return z.object({ reason: text, citations: citations(citable), vote: bandName(bands), confidence });
}

export function estimateSchema(citable: Citable): ZodType<OpinionAnswer> {
  return z.object({ reason: text, citations: citations(citable), probability, confidence });
}

/** `others` leaves out the leader's verdict, so that no answer can disagree and yet vote for it. */
export function revisionSchema(others: readonly Band[], citable: Citable): ZodType<RevisionAnswer> {
  const argued = { reason: text, citations: citations(citable), answer: z.enum(['agree', 'disagree']) };
  return others.length > 1
    ? z.object({ ...argued, alternative: bandName(others), confidence })
    : z.object({ ...argued, confidence });
}

export function leaderSchema(bands: readonly Band[], decidesOnRounds: boolean): ZodType<LeaderAnswer> {
  const ruling = { report: text, verdict: bandName(bands) };
  return decidesOnRounds ? z.object({ ...ruling, action: z.enum(['yes', 'no']) }) : z.object(ruling);
}

export const probabilitySchema = z.object({ reason: text, probability });
