import { exponentialBuckets } from 'prom-client';
import type { Instruments } from './instruments';

const OF_CALL = ['workflow', 'stage', 'role', 'round', 'model'] as const;
const OF_MODEL = ['provider', 'model'] as const;
/** OpenTelemetry's GenAI conventions (v1.41.0) give these names, labels and buckets. */
const OF_GEN_AI = ['gen_ai_operation_name', 'gen_ai_provider_name', 'gen_ai_request_model'] as const;
const TOKEN_BUCKETS = exponentialBuckets(1, 4, 14);
/** The convention ends at 81.92 s. Three more follow, since a thinking model takes minutes. */
const DURATION_BUCKETS = exponentialBuckets(0.01, 2, 17);

function define(make: Instruments) {
  return {
    tokens: make.counter('consilium_llm_tokens_total', 'Tokens that responses reported.', [...OF_CALL, 'type']),
    cachedTokens: make.counter('consilium_llm_cached_tokens_total', 'Prompt tokens read from a cache.', OF_CALL),
    reasoningTokens: make.counter(
      'consilium_llm_reasoning_tokens_total',
      'Completion tokens spent on reasoning.',
      OF_CALL,
    ),
    cost: make.counter('consilium_llm_cost_total', 'Cost, in the currency of llm.prices.', OF_CALL),
    responses: make.counter('consilium_llm_responses_total', 'Responses received.', OF_MODEL),
    responsesWithoutUsage: make.counter(
      'consilium_llm_responses_without_usage_total',
      'Responses that reported no usage.',
      OF_MODEL,
    ),
    lostResponses: make.counter(
      'consilium_llm_lost_responses_total',
      'Requests sent whose response was never read.',
      OF_MODEL,
    ),
    truncatedPrompts: make.counter(
      'consilium_llm_truncated_prompts_total',
      'Prompts that the server cut short.',
      OF_MODEL,
    ),
    retries: make.counter('consilium_llm_retries_total', 'Requests made again after a passing failure.', [
      ...OF_MODEL,
      'cause',
    ]),
    failures: make.counter('consilium_llm_failures_total', 'Calls given up.', ['provider', 'cause']),
    answers: make.counter('consilium_llm_answers_total', 'Answers recorded, by whether the workflow could use them.', [
      'workflow',
      'role',
      'model',
      'attempt',
      'outcome',
    ]),
    duration: make.histogram(
      'gen_ai_client_operation_duration_seconds',
      'Time from request to response.',
      OF_GEN_AI,
      DURATION_BUCKETS,
    ),
    tokensPerCall: make.histogram(
      'gen_ai_client_token_usage',
      'Tokens in one call.',
      [...OF_GEN_AI, 'gen_ai_token_type'],
      TOKEN_BUCKETS,
    ),
    slotsInUse: make.gauge('consilium_llm_slots_in_use', 'Model calls in flight.', ['provider']),
    slotLimit: make.gauge('consilium_llm_slots_limit', 'Model calls now allowed in flight.', ['provider']),
    callsWaiting: make.gauge('consilium_llm_calls_waiting', 'Model calls that wait for a slot.', ['provider']),
    endpointFailing: make.gauge(
      'consilium_llm_endpoint_failing',
      '1 while the latest request to the endpoint has failed.',
      ['provider'],
    ),
  } as const;
}

export type ModelMetrics = ReturnType<typeof define>;
export const modelMetrics: (make: Instruments) => ModelMetrics = define;
