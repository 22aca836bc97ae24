import { isRecord } from '#engine';
import type { ChatMessage, ChatUsage } from './pure/chat';
import type { Price, ServerKind } from './pure/settings';
import { fewestPromptTokens } from './pure/token-estimate';

function countAt(holder: unknown, field: string): number | undefined {
  const value = isRecord(holder) ? holder[field] : undefined;
  return typeof value === 'number' && Number.isSafeInteger(value) && value >= 0 ? value : undefined;
}

/** Brings each provider's counts to one meaning: cached tokens inside the prompt, reasoning inside the completion. */
export function readUsage(usage: unknown, kind: ServerKind): ChatUsage | undefined {
  const [prompt, written] = [countAt(usage, 'prompt_tokens'), countAt(usage, 'completion_tokens')];
  if (!isRecord(usage) || (prompt ?? written) === undefined) return undefined;
  const cached = countAt(usage.prompt_tokens_details, 'cached_tokens') ?? countAt(usage, 'prompt_cache_hit_tokens');
  const stated = countAt(usage.completion_tokens_details, 'reasoning_tokens');
  const total = countAt(usage, 'total_tokens');

  // xAI counts reasoning beside the completion, and Gemini may show it in the total alone.
  const beyondBoth = total === undefined ? undefined : Math.max(0, total - (prompt ?? 0) - (written ?? 0));
  const outside = beyondBoth ?? (kind === 'xai' ? (stated ?? 0) : 0);
  const reasoning = stated || outside;
  return {
    prompt: prompt ?? 0,
    completion: (written ?? 0) + outside,
    ...(cached ? { cached: Math.min(cached, prompt ?? 0) } : {}),
    ...(reasoning ? { reasoning } : {}),
  };
}

export function costOf({ prompt, completion, cached = 0 }: ChatUsage, price: Price): number {
  return (
    ((prompt - cached) * price.prompt + cached * (price.cached ?? price.prompt) + completion * price.completion) / 1e6
  );
}

const SMALLEST_CONTEXT = 1024;
const CONTEXT_STEP = 512;
const NEAR = 16;

/**
 * Whether the server read less than it was sent. A count below the number of words is a sign. It is taken
 * as proof where it is also at a usual context size, or far too low: some proxies report made-up counts.
 */
export function wasTruncated(messages: readonly ChatMessage[], reported: number): boolean {
  if (reported < SMALLEST_CONTEXT - NEAR) return false;
  const atContextSize = Math.abs(reported - Math.round(reported / CONTEXT_STEP) * CONTEXT_STEP) <= NEAR;
  return reported < fewestPromptTokens(messages) / (atContextSize ? 1 : 2);
}
