import { LRUCache } from 'lru-cache';
import { compareText, withLazy, type EffectStep } from '#engine';
import {
  searchRequest,
  type CorpusPin,
  type SearchQuery,
  type SearchRequest,
  type SearchResult,
} from '#knowledge/pure';
import type { MortalityEvent, Seat } from '../events';
import { departmentOf, findingsOf } from '../routing';
import { expertOf, type Sitting } from '../state';
import { clipped, entryText, percent, profileText, sentencesOf } from '../wording';

const QUERY_FINDINGS = 2;
const EXCERPT_CHARACTERS = 330;
const GENERAL_FOCUS = 'ICU mortality';

/** Names of findings in a fixed order and no numbers, so that many patients share a query and its embedding. */
function leanTerms(state: Sitting, seat: Seat): string[] {
  const names = findingsOf(seat, state.evidence, state.pinned.settings).flatMap(({ criterion, basis }) => {
    if (!criterion) return [];
    return state.panelVersion > 1
      ? [criterion.name, basis && `by ${basis}`, `(${criterion.scale})`].filter(Boolean).join(' ')
      : criterion.name;
  });
  return [...new Set(names)].slice(0, QUERY_FINDINGS).sort(compareText);
}

function paperTerms(state: Sitting, seat: Seat): string[] {
  const { findings, asOfHour } = state.evidence;
  const { risk, card } = expertOf(state, seat);
  const entries = card.map((entry) => entryText(entry, findings, asOfHour, state.pinned.catalogue));
  return [profileText(state.case.profile), `risk of death ${percent(risk)}`, ...entries];
}

function queryOf(state: Sitting, seat: Seat): SearchQuery {
  const { settings } = state.pinned;
  const department = settings.departmentQueries ? departmentOf(seat, settings) : undefined;
  const terms = settings.promptStyle === 'paper' ? paperTerms(state, seat) : leanTerms(state, seat);
  return {
    // The focus comes first, since encoders cut a query short.
    query: [department?.focus, ...terms].filter(Boolean).join('; ') || GENERAL_FOCUS,
    limit: settings.passages,
    ...(department && department.tags.length > 0 && { tags: department.tags }),
  };
}

const stemsOf = (text: string): Set<string> =>
  new Set((text.toLowerCase().match(/[\p{L}\d]{5,}/gu) ?? []).map((word) => word.slice(0, 6)));

/** A ward's patients share few queries, and so read the same passages. */
const excerpts = new LRUCache<string, string>({ max: 2000 });

/** The run of whole sentences, within `limit` characters, that starts at the one most like the query. */
export function excerptOf(text: string, query: string, limit: number): string {
  if (text.length <= limit) return clipped(text);
  const key = `${limit} ${query.length} ${query}${text}`;
  if (!excerpts.has(key)) excerpts.set(key, bestRunOf(text, query, limit));
  return excerpts.get(key)!;
}

function bestRunOf(text: string, query: string, limit: number): string {
  const whole = clipped(text);
  if (whole.length <= limit) return whole;
  const sentences = sentencesOf(whole);
  const wanted = [...stemsOf(query)];
  const matches = sentences.map((sentence) => {
    const lower = sentence.toLowerCase();
    return wanted.filter((stem) => lower.includes(stem)).length;
  });
  let first = matches.indexOf(Math.max(...matches));
  let end = first + 1;
  const fits = (from: number, to: number): boolean => sentences.slice(from, to).join(' ').length <= limit;
  while (end < sentences.length && fits(first, end + 1)) end++;
  while (first > 0 && fits(first - 1, end)) first--;
  return clipped(sentences.slice(first, end).join(' '), limit);
}

export function retrievalStep(
  state: Sitting,
  seat: Seat,
  corpus: CorpusPin,
): EffectStep<MortalityEvent, SearchRequest, SearchResult> {
  const limit = state.pinned.settings.promptStyle === 'lean' ? EXCERPT_CHARACTERS : Infinity;
  const decide = (result: SearchResult): MortalityEvent[] => {
    const { query } = step.request;
    const passages = result.passages.map(({ id, title, source, text }) => ({
      id,
      title,
      source,
      text: excerptOf(text, query, limit),
    }));
    return [{ type: 'knowledge.retrieved', data: { seat: seat.seat, query, passages } }];
  };
  const step = withLazy({ key: `retrieval/seat${seat.seat}`, stage: 'consultation', decide }, 'request', () =>
    searchRequest(corpus, queryOf(state, seat)),
  );
  return step;
}
