import { z } from 'zod';
import { messageOf, printable, UsageError } from '#engine';
import { isLoopback } from '#platform/listening';
import type { CheckResult } from '#platform';
import type { OidcSettings } from '#platform/settings/oidc';
import { Refusal } from '../http/problem';
import type { Caller } from './caller';
import { callerOf } from './claims';
import { IssuerKeys } from './tokens';

const PATIENCE_MILLISECONDS = 10_000;
/** A token with an unknown key makes the gateway ask for the provider's keys, at most this often. */
const NEW_KEYS_MILLISECONDS = 1000;
/** How long a key that the provider has withdrawn may still be trusted. */
const KEPT_KEYS_MILLISECONDS = 300_000;
const CLOCK_TOLERANCE_SECONDS = 5;

const REFUSALS = {
  expired: 'The token has expired. Sign in again.',
  unsigned: 'The token is not a JWT that the sign-on provider has signed.',
  wrongClaim: (claim: string) => `The token's claim "${claim}" does not fit this gateway's settings.`,
};

const address = z.url({ protocol: /^https?$/ });
const providerSchema = z.object({
  issuer: z.string(),
  jwks_uri: address,
  authorization_endpoint: address.optional(),
  token_endpoint: address.optional(),
  end_session_endpoint: address.optional(),
});
type Provider = z.infer<typeof providerSchema> & { readonly keys: IssuerKeys };

export const grantSchema = z.union([
  z.strictObject({ code: z.string().min(1), verifier: z.string().min(43).max(128), redirectUri: address }),
  z.strictObject({ refreshToken: z.string().min(1) }),
]);
export type Grant = z.infer<typeof grantSchema>;

export const tokensSchema = z.object({
  accessToken: z.string(),
  refreshToken: z.string().optional(),
  expiresIn: z.number().optional().describe('Seconds.'),
});
export type Tokens = z.infer<typeof tokensSchema>;

const answerSchema = z
  .object({
    access_token: z.string(),
    refresh_token: z.string(),
    expires_in: z.coerce.number(),
    error: z.string(),
    error_description: z.string(),
  })
  .partial();

/** The hospital's OpenID Connect provider. It is first asked when a token comes, so keys work while it is down. */
export class SignOn {
  private provider?: Promise<Provider>;

  private constructor(private readonly settings: OidcSettings & { issuer: string; audience: string }) {}

  /** Undefined where single sign-on is off. */
  static of(settings: OidcSettings): SignOn | undefined {
    const { issuer, audience, clientId } = settings;
    if ((issuer ?? audience ?? clientId) === undefined) return undefined;
    if (issuer === undefined || audience === undefined)
      throw new UsageError('Single sign-on needs both CONSILIUM_OIDC_ISSUER and CONSILIUM_OIDC_AUDIENCE.');
    const { protocol, hostname } = new URL(issuer);
    if (protocol !== 'https:' && !isLoopback(hostname))
      throw new UsageError('CONSILIUM_OIDC_ISSUER must use https, or anyone on the way could issue tokens.');
    return new SignOn({ ...settings, issuer, audience });
  }

  get servesConsole(): boolean {
    return this.settings.clientId !== undefined;
  }

  /** The person whose access token this is, or else why it is refused. */
  async identify(token: string): Promise<Caller | string> {
    const { issuer, audience, nameClaims } = this.settings;
    const { keys } = await this.discover();
    const checks = { issuer, audience, requiredClaims: ['exp'], clockTolerance: CLOCK_TOLERANCE_SECONDS };
    const claims = await keys.verify(token, checks, REFUSALS).catch((error: unknown) => {
      throw unreachable(error);
    });
    if (typeof claims === 'string') return claims;
    return callerOf(claims, this.settings) ?? `The token has none of the claims ${nameClaims.join(', ')}.`;
  }

  /** Where the console sends a person. It adds its own address, state and PKCE challenge to the first. */
  async addresses(): Promise<{ signIn: string; signOut?: string }> {
    const { authorization_endpoint: signIn, end_session_endpoint: signOut } = await this.discover();
    if (!signIn) throw unreachable(new Error('it names no authorization endpoint'));
    const { clientId = '', scopes } = this.settings;
    const request = { client_id: clientId, response_type: 'code', scope: scopes.join(' '), ...this.resource };
    return { signIn: withQuery(signIn, request), signOut: signOut && withQuery(signOut, { client_id: clientId }) };
  }

  /** The gateway asks on the console's behalf, so that the page calls no other site, and holds no client secret. */
  async redeem(grant: Grant): Promise<Tokens> {
    const { token_endpoint: endpoint } = await this.discover();
    if (!endpoint) throw unreachable(new Error('it names no token endpoint'));
    const { clientId = '', clientSecret } = this.settings;
    const body = new URLSearchParams({
      ...('code' in grant
        ? {
            grant_type: 'authorization_code',
            code: grant.code,
            code_verifier: grant.verifier,
            redirect_uri: grant.redirectUri,
          }
        : { grant_type: 'refresh_token', refresh_token: grant.refreshToken }),
      ...{ client_id: clientId, ...this.resource },
    });
    const basic = clientSecret && btoa([clientId, clientSecret].map(encodeURIComponent).join(':'));
    const answer = await ask(endpoint, answerSchema, {
      method: 'POST',
      body,
      headers: basic ? { authorization: `Basic ${basic}` } : {},
    });
    if (!answer.access_token) {
      const cause = printable(answer.error_description ?? answer.error ?? 'it gave no token');
      throw new Refusal(400, `The sign-on provider refused: ${cause}`);
    }
    const caller = await this.identify(answer.access_token);
    if (typeof caller === 'string') throw new Refusal(502, `The sign-on provider's token cannot be used. ${caller}`);
    return { accessToken: answer.access_token, refreshToken: answer.refresh_token, expiresIn: answer.expires_in };
  }

  /** For `consilium check`: the provider describes itself, and offers keys. */
  static async check(settings: OidcSettings): Promise<CheckResult[]> {
    const name = 'sign-on';
    try {
      const provider = await SignOn.of(settings)?.discover();
      if (!provider) return [];
      await ask(provider.jwks_uri, z.object({ keys: z.array(z.unknown()).min(1) }));
      return [{ name, ok: true, detail: provider.issuer }];
    } catch (error) {
      const detail = messageOf(error);
      const fix = /self.signed|unable to (get|verify)/.test(detail)
        ? "Name its authority's PEM file in NODE_EXTRA_CA_CERTS."
        : undefined;
      return [{ name, ok: false, detail, fix }];
    }
  }

  /** The provider's description is kept once it has answered well. */
  private discover(): Promise<Provider> {
    return (this.provider ??= this.describeProvider().catch((error: unknown) => {
      this.provider = undefined;
      throw error;
    }));
  }

  /** RFC 8707 takes only a URI. Microsoft's audiences are none of these kinds, and it goes by the scopes. */
  private get resource(): Record<string, string> {
    const { audience } = this.settings;
    return /^(https?|urn):/.test(audience) ? { resource: audience } : {};
  }

  private async describeProvider(): Promise<Provider> {
    const { issuer } = this.settings;
    const provider = await ask(`${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`, providerSchema);
    if (provider.issuer !== issuer)
      throw unreachable(new Error(`it calls itself ${provider.issuer}, which CONSILIUM_OIDC_ISSUER must equal`));
    const keys = new IssuerKeys(provider.jwks_uri, {
      timeoutDuration: PATIENCE_MILLISECONDS,
      cooldownDuration: NEW_KEYS_MILLISECONDS,
      cacheMaxAge: KEPT_KEYS_MILLISECONDS,
    });
    return { ...provider, keys };
  }
}

async function ask<Answer>(url: string, schema: z.ZodType<Answer>, request: RequestInit = {}): Promise<Answer> {
  const signal = AbortSignal.timeout(PATIENCE_MILLISECONDS);
  const response = await fetch(url, { ...request, redirect: 'error', signal }).catch((error: Error) => {
    throw unreachable(error.cause ?? error);
  });
  const answer = schema.safeParse(await response.json().catch(() => undefined));
  if (answer.success) return answer.data;
  throw unreachable(new Error(`${url} answered ${response.status}, and not as OpenID Connect describes`));
}

function unreachable(cause: unknown): Refusal {
  return new Refusal(503, `The sign-on provider cannot be used: ${printable(messageOf(cause))}.`, {
    'retry-after': '5',
  });
}

function withQuery(base: string, query: Record<string, string>): string {
  const url = new URL(base);
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  return url.href;
}
