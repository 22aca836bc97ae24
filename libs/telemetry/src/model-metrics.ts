import { exponentialBuckets } from 'prom-client';
import { Instruments } from './instruments';

const OF_CALL = ['workflow', 'stage', 'role', 'round', 'model'] as const;
const OF_MODEL = ['provider', 'model'] as const;
/** OpenTelemetry's GenAI conventions (v1.41.0) give these names, labels and buckets. */
const OF_GEN_AI = ['gen_ai_operation_name', 'gen_ai_provider_name', 'gen_ai_request_model'] as const;
const TOKEN_BUCKETS = exponentialBuckets(1, 4, 14);
/** The convention ends at 81.92 s. Three more follow, since a thinking model takes minutes. */
const DURATION_BUCKETS = exponentialBuckets(0.01, 2, 17);

/** What is asked of language models, and what it costs. */
export class ModelMetrics extends Instruments {
  readonly tokens = this.counter('consilium_llm_tokens_total', 'Tokens that responses reported.', [...OF_CALL, 'type']);
  readonly cachedTokens = this.counter(
    'consilium_llm_cached_tokens_total',
    'Prompt tokens read from a cache.',
    OF_CALL,
  );
  readonly reasoningTokens = this.counter(
    'consilium_llm_reasoning_tokens_total',
    'Completion tokens spent on reasoning.',
    OF_CALL,
  );
  readonly cost = this.counter('consilium_llm_cost_total', 'Cost, in the currency of llm.prices.', OF_CALL);
  readonly responses = this.counter('consilium_llm_responses_total', 'Responses received.', OF_MODEL);
  readonly responsesWithoutUsage = this.counter(
    'consilium_llm_responses_without_usage_total',
    'Responses that reported no usage.',
    OF_MODEL,
  );
  readonly lostResponses = this.counter(
    'consilium_llm_lost_responses_total',
    'Requests sent whose response was never read.',
    OF_MODEL,
  );
  readonly truncatedPrompts = this.counter(
    'consilium_llm_truncated_prompts_total',
    'Prompts that the server cut short.',
    OF_MODEL,
  );
  readonly retries = this.counter('consilium_llm_retries_total', 'Requests made again after a passing failure.', [
    ...OF_MODEL,
    'cause',
  ]);
  readonly failures = this.counter('consilium_llm_failures_total', 'Calls given up.', ['provider', 'cause']);
  readonly answers = this.counter(
    'consilium_llm_answers_total',
    'Answers recorded, by whether the workflow could use them.',
    ['workflow', 'role', 'model', 'attempt', 'outcome'],
  );
  readonly duration = this.histogram(
    'gen_ai_client_operation_duration_seconds',
    'Time from request to response.',
    OF_GEN_AI,
    DURATION_BUCKETS,
  );
  readonly tokensPerCall = this.histogram(
    'gen_ai_client_token_usage',
    'Tokens in one call.',
    [...OF_GEN_AI, 'gen_ai_token_type'],
    TOKEN_BUCKETS,
  );
  readonly slotsInUse = this.gauge('consilium_llm_slots_in_use', 'Model calls in flight.', ['provider']);
  readonly slotLimit = this.gauge('consilium_llm_slots_limit', 'Model calls now allowed in flight.', ['provider']);
  readonly callsWaiting = this.gauge('consilium_llm_calls_waiting', 'Model calls that wait for a slot.', ['provider']);
  readonly endpointFailing = this.gauge(
    'consilium_llm_endpoint_failing',
    '1 while the latest request to the endpoint has failed.',
    ['provider'],
  );
}
