import { UsageError, type EffectRequest, type OutcomeSource } from '#engine';
import { CHAT, type ChatRequest, type ChatResult } from '#llm/pure';
import type { OpenSpan, Traces } from '#telemetry/traces';
import { defineResource, type Host } from '../host';

// No attribute may come from a case or from a model's text. Those that begin with gen_ai follow OpenTelemetry's
// semantic conventions for generative AI.

/** A stream that never ends would be one trace without end, and an annotation has no stages. */
export function isTraced(workflows: Host['workflows'], workflow: string): boolean {
  const { ongoing, annotates } = workflows.get(workflow);
  return !ongoing && !annotates;
}

/** Undefined while traces are off, and then none of OpenTelemetry is loaded. */
export const tracing = defineResource<Traces | undefined>({
  async open({ signals, workflows }) {
    const { env } = process;
    const endpoint = env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT || env.OTEL_EXPORTER_OTLP_ENDPOINT;
    if (!endpoint || env.OTEL_SDK_DISABLED === 'true') return undefined;
    // The exporter would fall back to an address of its own.
    if (!/^https?:\/\//.test(endpoint) || !URL.canParse(endpoint))
      throw new UsageError(
        'OTEL_EXPORTER_OTLP_ENDPOINT must be an http or https address, such as http://collector:4318.',
      );
    const share = Number(env.OTEL_TRACES_SAMPLER_ARG || 1);
    if (!(share >= 0 && share <= 1)) throw new UsageError('OTEL_TRACES_SAMPLER_ARG must be a share from 0 to 1.');

    const traces = new (await import('#telemetry/traces')).Traces(share);
    signals.on('committed', ({ id, workflow, purpose, status, previousStatus, openedAt }) => {
      const hasEnded = status !== previousStatus && (status === 'completed' || status === 'failed');
      if (!hasEnded || !isTraced(workflows, workflow)) return;
      const attributes = { 'consilium.workflow': workflow, 'consilium.purpose': purpose };
      const span = traces.startRoot(id, `deliberate ${workflow}`, { attributes, startedAt: openedAt });
      span.end({}, status === 'failed' ? 'deliberation_failed' : undefined);
    });
    return traces;
  },
  close: (traces) => traces?.close(),
});

/** Gives each request that is performed a span under its stage's. */
export function traceEffects(stage: OpenSpan, perform: OutcomeSource): OutcomeSource {
  return async (deliberation, attempt, recorded) => {
    const request = attempt.request as EffectRequest;
    const isChat = request.kind === CHAT;
    const span = isChat ? startChat(stage, request as ChatRequest) : stage.child(request.kind);
    const outcome = await perform(deliberation, attempt, recorded);
    if (!outcome || 'error' in outcome) span.end({}, outcome ? 'port_failed' : 'cancelled');
    else if (isChat) endChat(span, outcome.result as ChatResult);
    else span.end();
    return outcome;
  };
}

function startChat(stage: OpenSpan, request: ChatRequest): OpenSpan {
  const attributes = {
    'gen_ai.operation.name': 'chat',
    'gen_ai.provider.name': request.provider,
    'gen_ai.request.model': request.model,
    'gen_ai.request.max_tokens': request.maxOutputTokens,
    'gen_ai.request.temperature': request.temperature,
    'gen_ai.output.type': request.schema ? 'json' : 'text',
    'consilium.role': request.role,
    'consilium.round': request.round,
  };
  return stage.child(`chat ${request.model}`, { kind: 'CLIENT', attributes });
}

function endChat(span: OpenSpan, { servedModel, finishReason, usage, usageMissing }: ChatResult): void {
  span.end({
    'gen_ai.response.model': servedModel,
    'gen_ai.response.finish_reasons': [finishReason],
    ...(!usageMissing && { 'gen_ai.usage.input_tokens': usage.prompt, 'gen_ai.usage.output_tokens': usage.completion }),
  });
}
