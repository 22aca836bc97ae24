import { createParser } from 'eventsource-parser';
import { withoutCommands } from '../without-commands';
import { storedCredentials, storeTokens, type Tokens } from './credentials';

export const KEY_REFUSED = 'consilium:key-refused';

export class ApiError extends Error {
  /** `status` is 0 where no answer came. */
  constructor(
    readonly status: number,
    detail: string,
  ) {
    super(withoutCommands(detail).replace(/^[a-z]+ /, (word) => word[0]!.toUpperCase() + word.slice(1)));
  }
}

interface Call {
  readonly method?: string;
  /** A Blob or a form goes as it is, and anything else as JSON. */
  readonly body?: unknown;
  readonly accept?: string;
  readonly signal?: AbortSignal;
}

let renewal: Promise<void> | undefined;

/** Calls share one renewal, since a provider may take a refresh token only once. If it fails, the old token is tried. */
async function freshBearer(): Promise<string | undefined> {
  const { refreshToken, renewAt = Infinity } = storedCredentials() ?? {};
  if (refreshToken && renewAt <= Date.now()) {
    await (renewal ??= request('sign-on/tokens', { body: { refreshToken } })
      .then(async (response) => storeTokens({ refreshToken, ...((await response.json()) as Tokens) }))
      .catch(() => undefined)
      .finally(() => (renewal = undefined)));
  }
  return storedCredentials()?.bearer;
}

const send = async (path: string, options: Call): Promise<Response> => request(path, options, await freshBearer());

/** Paths are relative, so the console also works under a proxy's prefix. */
async function request(
  path: string,
  { method, body, accept = 'application/json', signal }: Call,
  bearer?: string,
): Promise<Response> {
  const headers = new Headers({ accept });
  if (bearer) headers.set('authorization', `Bearer ${bearer}`);
  // The browser names a form's type itself, with the boundary between its parts.
  if (body !== undefined && !(body instanceof FormData))
    headers.set('content-type', body instanceof Blob ? 'application/octet-stream' : 'application/json');
  const response = await fetch(`v1/${path}`, {
    method: method ?? (body === undefined ? 'GET' : 'POST'),
    body: body === undefined || body instanceof Blob || body instanceof FormData ? body : JSON.stringify(body),
    headers,
    signal,
  }).catch(() => {
    throw new ApiError(0, 'The gateway does not answer.');
  });
  if (response.ok) return response;
  if (response.status === 401) dispatchEvent(new Event(KEY_REFUSED));
  const problem = (await response.json().catch(() => ({}))) as { detail?: string; instance?: string };
  const { detail = `The gateway answered ${response.status}.`, instance } = problem;
  // The server's log knows an unexpected failure by this id.
  throw new ApiError(response.status, response.status === 500 && instance ? `${detail} (${instance})` : detail);
}

export async function call<Answer>(path: string, options: Call = {}): Promise<Answer> {
  return (await (await send(path, options)).json()) as Answer;
}

export async function download(path: string, fileName: string): Promise<void> {
  const url = URL.createObjectURL(await (await send(path, { accept: '*/*' })).blob());
  Object.assign(document.createElement('a'), { href: url, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

/**
 * Reads server-sent events until the stream ends, handing over those that came together, and none at first.
 * EventSource would not do, since it cannot send the key.
 */
export async function listen<Message>(
  path: string,
  signal: AbortSignal,
  onMessages: (messages: Message[]) => void,
): Promise<void> {
  const { body } = await send(path, { accept: 'text/event-stream', signal });
  const reader = body!.pipeThrough(new TextDecoderStream()).getReader();
  const messages: Message[] = [];
  const parser = createParser({ onEvent: ({ data }) => messages.push(JSON.parse(data) as Message) });
  onMessages([]);
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    parser.feed(chunk.value);
    if (messages.length > 0) onMessages(messages.splice(0));
  }
}
