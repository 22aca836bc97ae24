/** They stay in this tab and go in a header, never in a cookie, so no other site can ride on them. */
const ITEM = 'consilium.credentials';

export interface Credentials {
  /** An API key, or the provider's access token. */
  readonly bearer: string;
  readonly isPerson?: boolean;
  readonly refreshToken?: string;
  /** By this browser's clock. */
  readonly renewAt?: number;
}

export interface Tokens {
  readonly accessToken: string;
  readonly refreshToken?: string;
  readonly expiresIn?: number;
}

/** The share of a token's life after which it is renewed. */
const RENEW_AFTER = 0.8;

export function storedCredentials(): Credentials | undefined {
  return (JSON.parse(sessionStorage.getItem(ITEM) ?? 'null') as Credentials | null) ?? undefined;
}

export function storeCredentials(credentials: Credentials | undefined): void {
  if (credentials === undefined) sessionStorage.removeItem(ITEM);
  else sessionStorage.setItem(ITEM, JSON.stringify(credentials));
}

export function storeTokens({ accessToken, refreshToken, expiresIn }: Tokens): void {
  const renewAt = expiresIn && Date.now() + expiresIn * 1000 * RENEW_AFTER;
  storeCredentials({ bearer: accessToken, isPerson: true, refreshToken, renewAt });
}
