import { LRUCache } from 'lru-cache';
import { z, type ZodType } from 'zod';
import type { Band } from '../bands';
import type { Citable } from './citations';

const MOST_CITATIONS = 6;

const text = z.string().trim().min(1);
const probability = z.number().min(0).max(1);
const confidence = z.int().min(1).max(3);
const stance = z.enum(['agree', 'disagree']);
const action = z.enum(['yes', 'no']);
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

/** The answers of a panel that reads the chart. A remark may be empty, where the model has nothing to add. */
const remarks = { doubt: z.string().trim(), check: z.string().trim() };
type Remarked = Readonly<Record<keyof typeof remarks, string>>;

export type Assessment = Argued & Remarked & { readonly vote: string };
export type SecondThought = Omit<Argued, 'citations'> & { readonly vote: string };
export type HandoverAnswer = LeaderAnswer & Remarked;

const built = new LRUCache<string, ZodType>({ max: 2000 });

/** Building a schema and its JSON form costs more than the rest of a step, and few differ. */
function once<Answer>(
  form: string,
  bands: readonly Band[],
  citable: Citable | undefined,
  build: () => ZodType<Answer>,
): ZodType<Answer> {
  const key = JSON.stringify([form, bands.map(({ name }) => name), [...(citable?.keys() ?? [])]]);
  if (!built.has(key)) built.set(key, build());
  return built.get(key) as ZodType<Answer>;
}

export function voteSchema(bands: readonly Band[], citable: Citable): ZodType<OpinionAnswer> {
  return once('vote', bands, citable, () =>
    z.object({ reason: text, citations: citations(citable), vote: bandName(bands), confidence }),
  );
}

export function estimateSchema(citable: Citable): ZodType<OpinionAnswer> {
  return once('estimate', [], citable, () =>
    z.object({ reason: text, citations: citations(citable), probability, confidence }),
  );
}

/** `others` leaves out the leader's verdict, so that no answer can disagree and yet vote for it. */
export function revisionSchema(others: readonly Band[], citable: Citable): ZodType<RevisionAnswer> {
  return once<RevisionAnswer>('revision', others, citable, () => {
    const argued = { reason: text, citations: citations(citable), answer: stance };
    return others.length > 1
      ? z.object({ ...argued, alternative: bandName(others), confidence })
      : z.object({ ...argued, confidence });
  });
}

export function leaderSchema(bands: readonly Band[], decidesOnRounds: boolean): ZodType<LeaderAnswer> {
  return once<LeaderAnswer>(decidesOnRounds ? 'ruling with action' : 'ruling', bands, undefined, () => {
    const ruling = { report: text, verdict: bandName(bands) };
    return decidesOnRounds ? z.object({ ...ruling, action }) : z.object(ruling);
  });
}

export function assessmentSchema(bands: readonly Band[], citable: Citable): ZodType<Assessment> {
  return once('assessment', bands, citable, () =>
    z.object({ reason: text, ...remarks, citations: citations(citable), vote: bandName(bands), confidence }),
  );
}

/** A plain vote. Asked whether it agrees and for another band, a small model names one that its reason denies. */
export function secondThoughtSchema(bands: readonly Band[]): ZodType<SecondThought> {
  return once('second thought', bands, undefined, () => z.object({ reason: text, vote: bandName(bands), confidence }));
}

export function handoverSchema(bands: readonly Band[], decidesOnRounds: boolean): ZodType<HandoverAnswer> {
  return once<HandoverAnswer>(decidesOnRounds ? 'handover with action' : 'handover', bands, undefined, () => {
    const handover = z.object({ report: text, ...remarks, verdict: bandName(bands) });
    return decidesOnRounds ? handover.extend({ action }) : handover;
  });
}

export const probabilitySchema = z.object({ reason: text, probability });
