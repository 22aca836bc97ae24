import { messageOf, parseJson, printable } from '#engine';
import { sectionOf, type CheckResult, type Host } from '#platform';
import { OUTLET_SETTINGS } from './settings';

const MOST_ANSWER_BYTES = 64 * 1024;
const LONGEST_DETAIL = 300;
/** These say nothing against the message: its turn will come, or the set-up is at fault and can be mended. */
const PASSING_CLIENT_ERRORS = new Set([401, 403, 404, 405, 407, 408, 409, 421, 423, 425, 429]);

export interface Answer {
  readonly status: number;
  readonly headers: Headers;
  /** The start of the body. */
  readonly text: string;
}

/** The other system did not take a request. The message may be logged. `detail` may not, since it can quote a case. */
export class NotTaken extends Error {
  constructor(
    message: string,
    readonly more: {
      readonly isFinal?: boolean;
      /** It wants no other request either. */
      readonly halts?: boolean;
      readonly waitMs?: number;
      readonly detail?: string;
    } = {},
  ) {
    super(message);
  }

  get explanation(): string {
    const detail = printable(this.more.detail ?? '').replace(/\s+/g, ' ');
    return detail ? `${this.message}: ${detail.slice(0, LONGEST_DETAIL)}` : this.message;
  }
}

export type Exchange = (url: string | URL, request: RequestInit) => Promise<Answer>;

/** Requests that follow no redirect and end in time. Throws `NotTaken` where no answer comes. */
export function exchangeOf({ settings }: Pick<Host, 'settings'>): Exchange {
  const { timeoutSeconds } = sectionOf(settings, OUTLET_SETTINGS);
  return async (url, request) => {
    const signal = AbortSignal.timeout(Math.round(timeoutSeconds * 1000));
    try {
      const response = await fetch(url, { ...request, signal, redirect: 'manual' });
      return { status: response.status, headers: response.headers, text: await startOf(response) };
    } catch (error) {
      const cause = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
      const reason = signal.aborted ? `${timeoutSeconds} s passed` : (cause.code ?? messageOf(cause));
      throw new NotTaken(`${new URL(url).host} gave no answer (${reason})`);
    }
  };
}

async function startOf({ body }: Response): Promise<string> {
  if (!body) return '';
  let bytes = Buffer.alloc(0);
  for await (const chunk of body as AsyncIterable<Uint8Array>) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length >= MOST_ANSWER_BYTES) break;
  }
  return bytes.toString();
}

/** Throws `NotTaken` for any status but 2xx. */
export function requireSuccess({ status, headers }: Answer, who: string, detail?: string): void {
  if (status >= 200 && status < 300) return;
  const redirect = status < 400 ? ', a redirect, which is not followed' : '';
  const after = headers.get('retry-after') ?? '';
  const waitMs = (/^\d+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now()) || undefined;
  const isFinal = status >= 400 && status < 500 && !PASSING_CLIENT_ERRORS.has(status);
  throw new NotTaken(`${who} answered ${status}${redirect}`, { isFinal, waitMs, detail });
}

export const jsonOf = ({ text }: Answer): unknown => parseJson(text);

/** One line of `check`. `test` returns what it found. */
export async function checkBy(name: string, fix: string, test: () => Promise<string>): Promise<CheckResult[]> {
  try {
    return [{ name, ok: true, detail: await test() }];
  } catch (error) {
    if (error instanceof NotTaken) return [{ name, ok: false, detail: error.explanation, fix }];
    return [{ name, ok: false, detail: messageOf(error) }];
  }
}
