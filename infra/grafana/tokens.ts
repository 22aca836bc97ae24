import { chosen, orZero, perMinute, perSecond, quantile, results, total, type Dashboard } from './panel';

const tokens = chosen('consilium_llm_tokens_total');
const promptTokens = chosen('consilium_llm_tokens_total', 'type="prompt"');
const cached = chosen('consilium_llm_cached_tokens_total');
const cost = chosen('consilium_llm_cost_total');
const completed = results('consilium_cases_completed_total');
const latency = 'gen_ai_client_operation_duration_seconds_bucket';

export const tokensAndCost: Dashboard = {
  uid: 'consilium-tokens',
  title: 'Consilium: tokens and cost',
  rows: [
    [
      {
        kind: 'stat',
        title: 'Tokens',
        description: 'In this time range, refused answers included.',
        unit: 'short',
        queries: { tokens: total(tokens) },
      },
      {
        kind: 'stat',
        title: 'Cost',
        description: 'In the currency of llm.prices. Empty until a model has a price.',
        unit: 'none',
        queries: { cost: total(cost) },
      },
      {
        kind: 'stat',
        title: 'Tokens per case',
        description: 'All tokens over completed cases, so failures and forks raise it.',
        unit: 'short',
        queries: { tokens: `${total(tokens)} / (${total(completed)} > 0)` },
      },
      {
        kind: 'stat',
        title: 'Cost per case',
        description: 'All cost over completed cases.',
        unit: 'none',
        queries: { cost: `${total(cost)} / (${total(completed)} > 0)` },
      },
      {
        kind: 'stat',
        title: 'Prompt cache hits',
        description: 'The share of prompt tokens that the server reported as cached.',
        unit: 'percentunit',
        queries: { cached: `${total(cached)} / ${total(promptTokens)}` },
      },
      {
        kind: 'stat',
        title: 'Calls not counted',
        description: 'Lost responses, and responses with no usage. The bill may hold their tokens.',
        unit: 'short',
        alarmAt: 1,
        queries: {
          calls: `(${orZero(total('consilium_llm_lost_responses_total'))}) + ${total('consilium_llm_responses_without_usage_total')}`,
        },
      },
    ],
    [
      {
        kind: 'lines',
        title: 'Tokens per second',
        description: 'Cached tokens are a part of prompt, and reasoning a part of completion.',
        unit: 'short',
        queries: {
          '{{type}}': perSecond(tokens, 'type'),
          cached: perSecond(cached),
          reasoning: perSecond(chosen('consilium_llm_reasoning_tokens_total')),
        },
      },
      {
        kind: 'stacked',
        title: 'Cost per hour',
        description: 'At the present rate.',
        unit: 'none',
        queries: { '{{model}}: {{workflow}}': `3600 * ${perSecond(cost, 'model, workflow')}` },
      },
    ],
    [
      {
        kind: 'bars',
        title: 'Tokens by stage and role',
        description: 'In this time range.',
        unit: 'short',
        queries: { '{{stage}}: {{role}}': total(tokens, 'stage, role') },
      },
      {
        kind: 'bars',
        title: 'Tokens by round',
        description: 'For the mortality panel, round 0 is the first opinions.',
        unit: 'short',
        queries: { '{{workflow}}: {{round}}': total(tokens, 'workflow, round') },
      },
      {
        kind: 'bars',
        title: 'Tokens by model',
        description: 'In this time range.',
        unit: 'short',
        queries: { '{{model}}: {{type}}': total(tokens, 'model, type') },
      },
    ],
    [
      {
        kind: 'lines',
        title: 'Model latency',
        description: 'From request to response, without the wait for a slot.',
        unit: 's',
        queries: {
          'median: {{gen_ai_request_model}}': quantile(0.5, latency, 'gen_ai_request_model'),
          '95th percentile: {{gen_ai_request_model}}': quantile(0.95, latency, 'gen_ai_request_model'),
        },
      },
      {
        kind: 'lines',
        title: 'Slots',
        description:
          'The limit falls when the endpoint pushes back. Calls that wait at a full limit need more llm.concurrency.',
        unit: 'short',
        queries: {
          'in use: {{provider}}': 'sum by (provider) (consilium_llm_slots_in_use)',
          'limit: {{provider}}': 'sum by (provider) (consilium_llm_slots_limit)',
          'waiting: {{provider}}': 'sum by (provider) (consilium_llm_calls_waiting)',
        },
      },
      {
        kind: 'lines',
        title: 'Responses, retries and failures, per minute',
        description: 'A retry follows a passing failure. A call given up fails its step.',
        unit: 'short',
        queries: {
          responses: perMinute('consilium_llm_responses_total'),
          'retried: {{cause}}': perMinute('consilium_llm_retries_total', 'cause'),
          'given up: {{cause}}': perMinute('consilium_llm_failures_total', 'cause'),
        },
      },
    ],
  ],
};
