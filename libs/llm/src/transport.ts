import OpenAI, { APIError } from 'openai';
import { Agent, fetch, ProxyAgent, type Dispatcher, type RequestInit } from 'undici';
import { isRecord, parseJson } from '#engine';
import { CallFailure, failureOfNetwork, failureOfResponse } from './failures';
import type { Provider } from './pure/providers';

const LARGEST_RESPONSE_BYTES = 16 * 2 ** 20;

/** The SDK keeps only the `error` member of a refusal, which Gemini's and vLLM's may not have. */
class WholeErrorClient extends OpenAI {
  protected override makeStatusError(
    status: number,
    body: object,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    return new APIError(status, { body: body ?? text }, undefined, headers);
  }
}

/** One request to one endpoint, with no retry. Whatever goes wrong is thrown as a `CallFailure`. */
export class Transport {
  private readonly client: OpenAI;
  private readonly dispatcher: Dispatcher;

  constructor({ url, apiKey, headers: ownHeaders, proxy }: Provider) {
    // Node's own fetch gives up after 300 s without headers, whatever timeout was asked for.
    const limits = { headersTimeout: 0, bodyTimeout: 0, maxResponseSize: LARGEST_RESPONSE_BYTES };
    const dispatcher = proxy ? new ProxyAgent({ uri: proxy, ...limits }) : new Agent(limits);
    // These replace the SDK's headers, which describe this machine and take values from OPENAI_* variables.
    const headers = {
      'content-type': 'application/json',
      accept: 'application/json',
      'user-agent': 'consilium',
      ...(apiKey && { authorization: `Bearer ${apiKey}` }),
      ...Object.fromEntries(Object.entries(ownHeaders ?? {}).map(([name, value]) => [name.toLowerCase(), value])),
    };
    const { origin, pathname, searchParams } = new URL(url);
    this.dispatcher = dispatcher;
    this.client = new WholeErrorClient({
      baseURL: origin + pathname,
      defaultQuery: Object.fromEntries(searchParams),
      apiKey: 'sent in the headers above',
      maxRetries: 0,
      logLevel: 'off',
      // Following a redirect would send a patient's data to an address that nobody named.
      fetch: (address, init) =>
        fetch(String(address), {
          ...(init as RequestInit),
          headers,
          dispatcher,
          redirect: 'manual',
        }) as unknown as Promise<Response>,
    });
  }

  complete(
    body: OpenAI.ChatCompletionCreateParamsNonStreaming,
    timeoutMs: number,
    signal?: AbortSignal,
  ): Promise<Record<string, unknown>> {
    return this.exchange(
      (options) => this.client.chat.completions.create(body, options).asResponse(),
      timeoutMs,
      signal,
    );
  }

  listModels(timeoutMs: number): Promise<Record<string, unknown>> {
    return this.exchange((options) => this.client.models.list(options).asResponse(), timeoutMs);
  }

  close(): Promise<void> {
    return this.dispatcher.destroy();
  }

  private async exchange(
    send: (options: OpenAI.RequestOptions) => Promise<Response>,
    timeoutMs: number,
    stopping?: AbortSignal,
  ): Promise<Record<string, unknown>> {
    stopping?.throwIfAborted();
    // The SDK's timeout ends with the headers. This one also covers a body that never ends.
    const call = new AbortController();
    const abort = (): void => call.abort();
    const timer = setTimeout(abort, timeoutMs);
    stopping?.addEventListener('abort', abort);
    try {
      const response = await send({ signal: call.signal, timeout: Math.ceil(timeoutMs) + 1000 });
      return readBody(await response.text(), response.headers);
    } catch (error) {
      stopping?.throwIfAborted();
      if (error instanceof CallFailure) throw error;
      if (call.signal.aborted) throw new CallFailure('timeout', `no answer in ${timeoutMs / 1000} s`);
      if (error instanceof APIError && error.status)
        throw failureOfResponse(error.status, error.error.body, error.headers);
      // The SDK drops the cause of a connection that timed out.
      if (error instanceof OpenAI.APIConnectionTimeoutError)
        throw new CallFailure('unreachable', 'connecting timed out');
      throw failureOfNetwork(error);
    } finally {
      clearTimeout(timer);
      stopping?.removeEventListener('abort', abort);
    }
  }
}

function readBody(text: string, headers: Headers): Record<string, unknown> {
  const body = parseJson(text);
  if (!isRecord(body)) {
    if (/^\s*(\{|$)/.test(text) || headers.get('content-type')?.includes('json')) {
      throw new CallFailure('lost_response', 'the response was not complete JSON');
    }
    throw new CallFailure('wrong_url', 'the response was not JSON');
  }
  // Gateways that have already sent status 200 report a later failure in the body.
  if (body.error && !body.choices) {
    const status = isRecord(body.error) ? Number(body.error.code) : NaN;
    throw failureOfResponse(status >= 400 ? status : 502, body, headers);
  }
  return body;
}
