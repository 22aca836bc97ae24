import { readCompletion } from './completion';
import { adapt, initialDialect, omittedFields, outputModeOf, requestBody, type Dialect } from './dialect';
import { CallFailure } from './failures';
import type { EndpointLoad } from './observer';
import type { ChatRequest, ChatResult } from './pure/chat';
import type { Provider } from './pure/providers';
import { RetryPolicy, type Caller, type OutageLimit } from './retry-policy';
import { Slots } from './slots';
import { Transport } from './transport';
import { wasTruncated } from './usage';

export interface EndpointCaller extends Caller {
  readonly timeoutMs: number;
  readonly recorded?: Promise<void>;
  onLost(): void;
}

/** One provider: its slots, its health, and what has been learnt of how its models want to be asked. */
export class Endpoint {
  readonly transport: Transport;
  private readonly slots: Slots;
  private readonly policy: RetryPolicy;
  private readonly dialects = new Map<string, Dialect>();

  constructor(
    readonly provider: Provider,
    concurrency: number,
    outageLimit: OutageLimit,
  ) {
    this.transport = new Transport(provider);
    this.slots = new Slots(concurrency);
    this.policy = new RetryPolicy(this.slots, outageLimit);
  }

  get load(): EndpointLoad {
    const { inUse, limit, waiting } = this.slots;
    return { provider: this.provider.name, inUse, limit, waiting, failing: this.policy.isFailing };
  }

  ask(request: ChatRequest, caller: EndpointCaller): Promise<ChatResult> {
    return this.policy.run(caller, () => this.negotiate(request, caller));
  }

  private dialectOf(model: string): Dialect {
    return this.dialects.get(model) ?? initialDialect(this.provider);
  }

  /**
   * An address that has answered is right, so a web page or a redirect from it is a proxy standing in for the server.
   * A 404 may be about the model, unless that has answered too.
   */
  private isPassingDetour({ kind, message }: CallFailure, model: string): boolean {
    return kind === 'wrong_url' && (message.startsWith('HTTP 404') ? this.dialects.has(model) : this.dialects.size > 0);
  }

  /** A change of dialect is remembered only once it has brought an answer. */
  private async negotiate(request: ChatRequest, caller: EndpointCaller): Promise<ChatResult> {
    let dialect = this.dialectOf(request.model);
    const learnt: Partial<Dialect> = {};
    for (;;) {
      try {
        const result = await this.send(request, dialect, caller);
        this.dialects.set(request.model, { ...this.dialectOf(request.model), ...learnt });
        if (caller.recorded) this.slots.countAnswerUntil(caller.recorded);
        return result;
      } catch (error) {
        if (!(error instanceof CallFailure)) {
          if (caller.signal.aborted) caller.onLost();
          throw error;
        }
        if (error.mayBeBilled) caller.onLost();
        const adaptation = adapt(request, dialect, error);
        if (!adaptation)
          throw this.isPassingDetour(error, request.model) ? new CallFailure('server_error', error.message) : error;
        dialect = { ...dialect, ...adaptation.change };
        if (adaptation.lasting) Object.assign(learnt, adaptation.change);
      }
    }
  }

  private async send(
    request: ChatRequest,
    dialect: Dialect,
    { timeoutMs, signal }: EndpointCaller,
  ): Promise<ChatResult> {
    const startedAt = performance.now();
    const body = await this.transport.complete(requestBody(request, dialect), timeoutMs, signal);
    const result = readCompletion(body, this.provider.kind);
    const [outputMode, omitted] = [outputModeOf(request, dialect), omittedFields(request, dialect)];
    return {
      ...result,
      latencyMs: Math.round(performance.now() - startedAt),
      ...(outputMode && { outputMode }),
      ...(omitted.length > 0 && { omitted }),
      ...(dialect.systemAsUser && { systemAsUser: true }),
      ...(wasTruncated(request.messages, result.usage.prompt) && { promptTruncated: true }),
      ...(request.passagesKept !== undefined && { passagesKept: request.passagesKept }),
    };
  }
}
