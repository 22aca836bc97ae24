import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, messageOf, UsageError } from '#engine';
import type { ListPage, Result, Settings } from '#platform';
import { localUrl } from './access/hosts';
import { announcedAddress } from './address-file';
import type { AcceptedCases } from './routes/intake.controller';

/** How long a gateway that has answered before may be away, as in a restart. */
const PATIENCE_MILLISECONDS = 60_000;
const ANSWER_MILLISECONDS = 120_000;
const PASSING_STATUSES = new Set([502, 503, 504]);

/** The gateway's API, for the command line. Every call is safe to repeat, so passing trouble is waited out. */
export class GatewayClient {
  readonly url: string;
  private readonly headers: Record<string, string>;
  private hasAnswered = false;

  constructor({ dataDir, gateway }: Pick<Settings, 'dataDir' | 'gateway'>) {
    const ownUrl = (): string =>
      announcedAddress(dataDir) ?? localUrl(gateway.host, gateway.port, gateway.tlsCert !== undefined);
    this.url = (gateway.url ?? ownUrl()).replace(/\/+$/, '');
    // The admin key belongs to this installation's gateway, and goes to no other.
    const key = (gateway.apiKey ?? (gateway.url ? undefined : gateway.adminKey))?.trim();
    if (key && !/^[!-~]+$/.test(key))
      throw new UsageError('CONSILIUM_GATEWAY_API_KEY holds characters that no key has.');
    this.headers = { 'content-type': 'application/octet-stream', ...(key && { authorization: `Bearer ${key}` }) };
  }

  async submitCases(body: string): Promise<AcceptedCases['deliberations']> {
    return (await this.call<AcceptedCases>('cases', body)).deliberations;
  }

  async submitFragment(body: string): Promise<void> {
    await this.call('observations', body);
  }

  async submitOutcomes(body: string): Promise<void> {
    await this.call('outcomes', body);
  }

  list(filter: Readonly<Record<string, string>>): Promise<ListPage> {
    return this.call(`deliberations?${new URLSearchParams(filter).toString()}`);
  }

  result(reference: string): Promise<Result> {
    return this.call(`deliberations/${encodeURIComponent(reference)}`);
  }

  /** Throws `InputError` where this body was refused, and `UsageError` where any other would be too. */
  private async call<Answer>(path: string, body?: string): Promise<Answer> {
    let deadline = Date.now() + PATIENCE_MILLISECONDS;
    for (;;) {
      const { status, text, retryAfter } = await this.exchange(path, body);
      if (status >= 200 && status < 300) return this.parse<Answer>(text);
      const detail = detailOf(text) ?? (status ? `it answered ${status}` : text);
      if (status === 413 || status === 422 || status === 500) throw new InputError(detail);
      if (status === 429) deadline = Date.now() + PATIENCE_MILLISECONDS;
      const passing = status === 429 || PASSING_STATUSES.has(status) || (status === 0 && this.hasAnswered);
      if (!passing || Date.now() > deadline) throw new UsageError(this.explain(status, detail));
      await sleep(1000 * (retryAfter || 1));
    }
  }

  /** Status 0 means that no answer came. */
  private async exchange(path: string, body?: string): Promise<{ status: number; text: string; retryAfter?: number }> {
    try {
      const response = await fetch(`${this.url}/v1/${path}`, {
        method: body === undefined ? 'GET' : 'POST',
        headers: this.headers,
        body,
        // A patient's data goes to the address that was named, and nowhere else.
        redirect: 'manual',
        signal: AbortSignal.timeout(ANSWER_MILLISECONDS),
      });
      this.hasAnswered = true;
      return {
        status: response.status,
        text: await response.text(),
        retryAfter: Number(response.headers.get('retry-after')),
      };
    } catch (error) {
      return { status: 0, text: messageOf((error as Error).cause ?? error) };
    }
  }

  private parse<Answer>(text: string): Answer {
    try {
      return JSON.parse(text) as Answer;
    } catch {
      throw new UsageError(`What answers at ${this.url} is not a Consilium gateway.`);
    }
  }

  private explain(status: number, detail: string): string {
    if (status === 0 && /certificate/.test(detail)) {
      return `The gateway at ${this.url} is not trusted (${detail}). NODE_EXTRA_CA_CERTS names a further authority.`;
    }
    if (status === 0)
      return `No gateway answers at ${this.url} (${detail}). Start one with \`consilium serve\`, or name it with --url.`;
    return `The gateway at ${this.url} refused: ${detail}${status === 401 ? ' Set CONSILIUM_GATEWAY_API_KEY.' : ''}`;
  }
}

function detailOf(text: string): string | undefined {
  try {
    return (JSON.parse(text) as { detail?: string }).detail;
  } catch {
    return undefined;
  }
}
