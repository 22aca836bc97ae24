import { generateKeyPairSync, randomUUID, type KeyObject } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { runInThisContext } from 'node:vm';
import { SignJWT } from 'jose';
import { realRequire } from './real-require';

export const AUDIENCE = 'https://consilium.example/api';

/** The provider takes only plain objects, and jest's have a prototype of their own. */
function outsideSandbox(value: any): any {
  if (Array.isArray(value)) return value.map(outsideSandbox);
  if (typeof value !== 'object') return value;
  const entries = Object.entries(value).map(([name, inner]) => [name, outsideSandbox(inner)]);
  return runInThisContext('Object').fromEntries(entries);
}

/** oidc-provider on loopback, with its own login pages. `people` gives each login's claims. */
export async function startProvider(people: Record<string, object> = {}) {
  const { default: Provider } = realRequire('oidc-provider');
  let handle: RequestListener;
  const server = createServer((request, response) => handle(request, response)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const state = { consoleUrl: 'http://127.0.0.1/', tokenSeconds: 600, grants: [] as string[] };
  let signing: { key: KeyObject; kid: string };

  /** Starts afresh under a new key, and withdraws the old one. */
  function changeKeys(): void {
    signing = { key: generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey, kid: randomUUID() };
    const provider = new Provider(
      issuer,
      outsideSandbox({
        jwks: { keys: [{ ...signing.key.export({ format: 'jwk' }), kid: signing.kid }] },
        clients: [
          {
            client_id: 'console',
            token_endpoint_auth_method: 'none',
            id_token_signed_response_alg: 'ES256',
            grant_types: ['authorization_code', 'refresh_token'],
            redirect_uris: [state.consoleUrl],
          },
        ],
        cookies: { keys: ['for tests'] },
        pkce: { required: () => true },
        issueRefreshToken: () => true,
        ttl: {
          AccessToken: () => state.tokenSeconds,
          IdToken: 60,
          RefreshToken: 600,
          Interaction: 600,
          Session: 600,
          Grant: 600,
        },
        findAccount: (_: unknown, accountId: string) => ({ accountId, claims: () => ({ sub: accountId }) }),
        extraTokenClaims: (_: unknown, { accountId }: { accountId: string }) => outsideSandbox(people[accountId]),
        features: {
          resourceIndicators: {
            getResourceServerInfo: (_: unknown, audience: string) => ({
              scope: '',
              audience,
              accessTokenFormat: 'jwt',
              jwt: { sign: { alg: 'ES256' } },
            }),
          },
        },
      }),
    );
    provider.on('grant.success', (context: any) => state.grants.push(context.oidc.params.grant_type));
    handle = provider.callback();
  }
  changeKeys();

  return {
    issuer,
    state,
    changeKeys,
    env: { CONSILIUM_OIDC_ISSUER: issuer, CONSILIUM_OIDC_AUDIENCE: AUDIENCE, CONSILIUM_OIDC_CLIENT_ID: 'console' },
    /** An access token under the provider's present key, with any claims. */
    token: (claims: object): Promise<string> =>
      new SignJWT({ iss: issuer, aud: AUDIENCE, sub: 'someone', exp: Date.now() / 1000 + 600, ...claims })
        .setProtectedHeader({ alg: 'ES256', kid: signing.kid })
        .sign(signing.key),
    stop(): void {
      server.close();
      server.closeAllConnections();
    },
  };
}
