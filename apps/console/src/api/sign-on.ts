import { call } from './client';
import { storeTokens, type Tokens } from './credentials';

// OpenID Connect's code flow, with PKCE (RFC 7636).

const ITEM = 'consilium.sign-on';

interface Attempt {
  readonly state: string;
  readonly verifier: string;
  /** The place in the console to come back to. It may name a patient, so the provider is not told. */
  readonly place: string;
}

const ownAddress = (): string => location.origin + location.pathname;

const base64url = (bytes: Uint8Array): string =>
  btoa(String.fromCharCode(...bytes))
    .replaceAll('+', '-')
    .replaceAll('/', '_')
    .replaceAll('=', '');

const secret = (): string => base64url(crypto.getRandomValues(new Uint8Array(32)));

function leaveFor(address: string, query: Record<string, string>): void {
  const url = new URL(address);
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  location.assign(url);
}

export async function beginSignOn(): Promise<void> {
  if (!isSecureContext) throw new Error('Single sign-on needs this page to be served over HTTPS.');
  const { signIn } = await call<{ signIn: string }>('sign-on');
  const attempt: Attempt = { state: secret(), verifier: secret(), place: location.hash };
  sessionStorage.setItem(ITEM, JSON.stringify(attempt));
  const challenge = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(attempt.verifier));
  leaveFor(signIn, {
    redirect_uri: ownAddress(),
    state: attempt.state,
    code_challenge: base64url(new Uint8Array(challenge)),
    code_challenge_method: 'S256',
  });
}

/** Takes the provider's answer, if this page's address holds one. */
export async function finishSignOn(): Promise<void> {
  const answer = new URLSearchParams(location.search);
  if (!answer.has('state')) return;
  const attempt = JSON.parse(sessionStorage.getItem(ITEM) ?? 'null') as Attempt | null;
  sessionStorage.removeItem(ITEM);
  history.replaceState(null, '', ownAddress() + (attempt?.place ?? ''));
  if (attempt?.state !== answer.get('state')) throw new Error('That sign-in was not begun in this tab. Sign in again.');
  const code = answer.get('code');
  if (!code) throw new Error(`The sign-on provider refused: ${answer.get('error_description') ?? answer.get('error')}`);
  const body = { code, verifier: attempt.verifier, redirectUri: ownAddress() };
  storeTokens(await call<Tokens>('sign-on/tokens', { body }));
}

/** On a ward's shared computer, the next person must not get in on the provider's session. */
export async function endSignOn(): Promise<void> {
  const { signOut } = await call<{ signOut?: string }>('sign-on');
  if (signOut) leaveFor(signOut, {});
}
