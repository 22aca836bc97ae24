import { setMaxListeners } from 'node:events';
import { isRecord, type EffectContext, type Port } from '#engine';
import { Endpoint } from './endpoint';
import { explain, problemOf } from './explain';
import { CallFailure, ModelError } from './failures';
import type { CallIdentity, EndpointLoad, ModelObserver } from './observer';
import type { ChatRequest, ChatResult } from './pure/chat';
import { fitsContext, promptSize } from './pure/context-budget';
import { providersOf, settingOf } from './pure/providers';
import type { LlmSettings } from './pure/settings';
import { fewestPromptTokens } from './pure/token-estimate';
import type { OutageLimit } from './retry-policy';
import { costOf } from './usage';

const LIST_TIMEOUT_MS = 10_000;

export type CallContext = Pick<
  EffectContext,
  'deliberationId' | 'workflow' | 'stage' | 'openedAt' | 'usage' | 'signal' | 'recorded'
>;

/** Performs `chat` requests at the endpoints that the settings name. */
export class ModelPort implements Port<ChatRequest, ChatResult> {
  private readonly endpoints = new Map<string, Endpoint>();

  constructor(
    private readonly settings: LlmSettings,
    outageLimit: OutageLimit,
    private readonly observer: ModelObserver = {},
  ) {
    for (const [name, provider] of providersOf(settings)) {
      this.endpoints.set(name, new Endpoint(provider, provider.concurrency ?? settings.concurrency, outageLimit));
    }
  }

  async perform(request: ChatRequest, context: CallContext): Promise<ChatResult> {
    const { deliberationId, workflow, stage } = context;
    const { role, round, provider, model } = request;
    const call: CallIdentity = { deliberationId, workflow, stage, role, round, provider, model };
    try {
      this.checkBudgets(request, context);
      const result = this.priced(request, await this.ask(request, context, call));
      this.observer.answered?.(call, result);
      return result;
    } catch (error) {
      if (error instanceof ModelError) this.observer.failed?.(call, error.kind);
      throw error;
    }
  }

  load(): EndpointLoad[] {
    return [...this.endpoints.values()].map((endpoint) => endpoint.load);
  }

  /** What the endpoint says that it serves, or nothing where it will not say. */
  async listModels(provider: string): Promise<Record<string, unknown>[]> {
    const body = await this.endpoints
      .get(provider)
      ?.transport.listModels(LIST_TIMEOUT_MS)
      .catch(() => undefined);
    return Array.isArray(body?.data) ? body.data.filter(isRecord) : [];
  }

  async close(): Promise<void> {
    await Promise.all([...this.endpoints.values()].map(({ transport }) => transport.close()));
  }

  private async ask(
    request: ChatRequest,
    { openedAt, signal, recorded }: CallContext,
    call: CallIdentity,
  ): Promise<ChatResult> {
    const endpoint = this.endpoints.get(request.provider);
    if (!endpoint) {
      throw new ModelError(
        'no_provider',
        `The deliberation is pinned to the model "${request.model}" at the provider "${request.provider}", for which this process has no endpoint`,
        `Set ${settingOf(request.provider, 'url')}, then run \`consilium retry\`.`,
      );
    }
    const { roles, timeoutSeconds } = this.settings;
    // Every waiting call listens to the one signal that stops the process.
    setMaxListeners(0, signal);
    try {
      return await endpoint.ask(request, {
        openedAt,
        signal,
        recorded,
        timeoutMs: 1000 * (roles[request.role]?.timeoutSeconds ?? endpoint.provider.timeoutSeconds ?? timeoutSeconds),
        onRetry: ({ kind }, waitMs, startsOutage) => {
          const problem = `${problemOf(kind, endpoint.provider, request.model)}.`;
          this.observer.retrying?.(call, { kind, problem, waitMs, startsOutage });
        },
        onLost: () => this.observer.lost?.(call),
      });
    } catch (error) {
      throw error instanceof CallFailure ? explain(error, endpoint.provider, request.model) : error;
    }
  }

  private checkBudgets(request: ChatRequest, { usage }: CallContext): void {
    if (!fitsContext(request)) {
      throw new ModelError(
        'context',
        `The prompt for "${request.role}" takes about ${promptSize(request)} tokens with no passage left to drop, and its answer up to ${request.maxOutputTokens}, which exceeds the context budget of ${request.contextTokens}`,
        "Raise llm.contextTokens, and the server's context with it, or lower llm.maxOutputTokens.",
      );
    }
    const { tokenBudget } = this.settings;
    const spent = usage.prompt + usage.completion;
    if (tokenBudget !== undefined && spent + fewestPromptTokens(request.messages) > tokenBudget) {
      throw new ModelError(
        'budget',
        `The deliberation has spent ${spent} tokens, and its next call would exceed the token budget of ${tokenBudget}`,
        'Raise llm.tokenBudget, then run `consilium retry`.',
      );
    }
  }

  private priced({ provider, model }: ChatRequest, result: ChatResult): ChatResult {
    const { prices } = this.settings;
    const price = prices[`${provider}/${model}`] ?? prices[model];
    return price ? { ...result, usage: { ...result.usage, cost: costOf(result.usage, price) } } : result;
  }
}
