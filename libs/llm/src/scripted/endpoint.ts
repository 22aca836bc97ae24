import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { messageOf, seededRandom } from '#engine';
import { replyTo, scriptedCall, type ScriptedAnswer, type ScriptedCall } from './script';

export const SCRIPTED_MODEL = 'scripted';

const bodySchema = z.looseObject({
  model: z.string(),
  messages: z.array(z.object({ role: z.enum(['system', 'user', 'assistant']), content: z.string() })),
  response_format: z
    .looseObject({ type: z.string(), json_schema: z.looseObject({ schema: z.unknown() }).optional() })
    .optional(),
});

/** What `POST /control` may change while the endpoint runs. */
const controlSchema = z.strictObject({
  delayMs: z.number().min(0).optional(),
  /** The share of calls that get a 503. At 1 the endpoint is down. */
  failureRate: z.number().min(0).max(1).optional(),
  /** The share of answers that are prose where JSON was asked for. */
  invalidRate: z.number().min(0).max(1).optional(),
});

export interface EndpointCall extends ScriptedCall {
  /** Counts from 0, in order of arrival. */
  readonly index: number;
  readonly path: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: z.infer<typeof bodySchema>;
}

export type Fault =
  /** Close the connection without an answer, or never answer. */
  | 'drop'
  | 'hang'
  /** Any HTTP response. A string body is sent as it is. */
  | { readonly status: number; readonly body?: unknown; readonly headers?: Readonly<Record<string, string>> }
  /** The usual answer with parts replaced, in the API's own field names. */
  | {
      readonly status?: undefined;
      readonly finishReason?: string;
      readonly message?: object;
      readonly usage?: object | null;
    };

export interface Script extends z.infer<typeof controlSchema> {
  answer?: (call: EndpointCall) => ScriptedAnswer | Promise<ScriptedAnswer>;
  fault?: (call: EndpointCall) => Fault | undefined;
}

export interface EndpointOptions extends Script {
  readonly host?: string;
  readonly port?: number;
  /** False keeps only the counts, for long runs. */
  readonly keepCalls?: boolean;
}

function send(response: ServerResponse, status: number, body: unknown, headers = {}): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(typeof body === 'string' ? body : JSON.stringify(body));
}

/** An OpenAI-compatible endpoint that makes up valid answers. It exercises the platform and knows no medicine. */
export class ScriptedEndpoint {
  readonly calls: EndpointCall[] = [];
  /** The usage in the answers sent, leaving out any that a fault replaced. */
  readonly usage = { prompt: 0, completion: 0 };
  readonly callsByDigest = new Map<string, number>();
  received = 0;
  answered = 0;
  inFlight = 0;
  mostInFlight = 0;
  url = '';

  private readonly random = seededRandom(SCRIPTED_MODEL);
  private readonly server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    this.route(request, response).catch((error: unknown) =>
      send(response, 400, { error: { message: messageOf(error) } }),
    );
  });

  /** `script` may be changed at any time. */
  private constructor(readonly script: EndpointOptions) {}

  static async start(options: EndpointOptions = {}): Promise<ScriptedEndpoint> {
    const { host = '127.0.0.1', port = 0 } = options;
    const endpoint = new ScriptedEndpoint({ ...options });
    await once(endpoint.server.listen(port, host), 'listening');
    endpoint.url = `http://${host}:${(endpoint.server.address() as AddressInfo).port}/v1`;
    return endpoint;
  }

  /** The variables that point Consilium at this endpoint. */
  get env(): Record<string, string> {
    return { CONSILIUM_LLM_URL: this.url, CONSILIUM_LLM_MODEL: SCRIPTED_MODEL };
  }

  async stop(): Promise<void> {
    const closed = new Promise((resolve) => this.server.close(resolve));
    this.server.closeAllConnections();
    await closed;
  }

  private async route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname } = new URL(request.url ?? '/', 'http://localhost');
    if (pathname === '/v1/chat/completions') return this.complete(request, response);
    if (pathname === '/v1/models')
      return send(response, 200, { object: 'list', data: [{ id: SCRIPTED_MODEL, object: 'model' }] });
    if (pathname === '/control' && request.method === 'POST')
      Object.assign(this.script, controlSchema.parse(await json(request)));
    else if (pathname !== '/stats') return send(response, 404, { error: { message: 'Not found' } });
    const { received, answered, inFlight, mostInFlight, usage, callsByDigest } = this;
    const repeats = Object.fromEntries([...callsByDigest].filter(([, count]) => count > 1));
    send(response, 200, { received, answered, distinct: callsByDigest.size, repeats, inFlight, mostInFlight, usage });
  }

  private async complete(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = bodySchema.parse(await json(request));
    const call: EndpointCall = {
      ...scriptedCall(body.model, body.messages, body.response_format?.json_schema?.schema),
      index: this.received++,
      path: request.url ?? '',
      headers: request.headers,
      body,
    };
    if (this.script.keepCalls !== false) this.calls.push(call);
    this.mostInFlight = Math.max(this.mostInFlight, ++this.inFlight);
    response.once('close', () => this.inFlight--);

    const { fault: faultFor, answer, delayMs, failureRate = 0, invalidRate = 0 } = this.script;
    const fault = faultFor?.(call) ?? (this.random() < failureRate ? { status: 503 } : {});
    if (fault === 'hang') return;
    if (fault === 'drop') return void response.destroy();
    if (fault.status)
      return send(response, fault.status, fault.body ?? { error: { message: 'Scripted fault' } }, fault.headers);

    this.callsByDigest.set(call.digest, (this.callsByDigest.get(call.digest) ?? 0) + 1);
    if (delayMs) await sleep(delayMs, undefined, { ref: false });
    const { content, prompt, completion } = replyTo(
      call,
      this.random() < invalidRate ? 'I am not sure.' : await answer?.(call),
    );
    if (response.destroyed) return;
    const { finishReason = 'stop', message, usage } = fault.status === undefined ? fault : {};
    this.answered++;
    if (usage === undefined) {
      this.usage.prompt += prompt;
      this.usage.completion += completion;
    }
    send(response, 200, {
      id: `chatcmpl-${call.index}`,
      object: 'chat.completion',
      model: body.model,
      choices: [{ index: 0, finish_reason: finishReason, message: { role: 'assistant', content, ...message } }],
      usage:
        usage === undefined
          ? { prompt_tokens: prompt, completion_tokens: completion, total_tokens: prompt + completion }
          : usage,
    });
  }
}
