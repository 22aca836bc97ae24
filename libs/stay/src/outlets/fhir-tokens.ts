import { createPrivateKey, randomUUID, type KeyObject } from 'node:crypto';
import { SignJWT } from 'jose';
import { z } from 'zod';
import { UsageError } from '#engine';
import { jsonOf, NotTaken, type Exchange } from './http';
import type { FhirSettings } from './settings';

/** SMART allows an assertion five minutes at most. */
const ASSERTION_LIFE = '4m';
/** A token is renewed when this share of its life has passed. */
const RENEW_AT = 0.8;

const grantSchema = z.object({ access_token: z.string().regex(/^[!-~]+$/), expires_in: z.coerce.number().catch(300) });
const refusalSchema = z.object({ error: z.string(), error_description: z.string().optional() });

export interface Tokens {
  /** Undefined where the server needs none. */
  get(): Promise<string | undefined>;
  /** The server has refused it. */
  forget(): void;
}

/** The fixed token, or those of SMART backend services. Throws `UsageError` for settings that are neither. */
export function fhirTokens(settings: FhirSettings, exchange: Exchange): Tokens {
  const { token, clientId, privateKey, tokenUrl, keyId, scope } = settings;
  if (!clientId && !privateKey && !tokenUrl) return { get: () => Promise.resolve(token), forget: () => undefined };
  if (!clientId || !privateKey || !tokenUrl || !keyId || token) {
    throw new UsageError(
      'SMART backend services need fhir.clientId, fhir.privateKey, fhir.keyId and fhir.tokenUrl, and no fhir.token.',
    );
  }
  const { key, alg } = readKey(privateKey);

  const ask = async (): Promise<z.infer<typeof grantSchema>> => {
    const assertion = await new SignJWT({ iss: clientId, sub: clientId, aud: tokenUrl, jti: randomUUID() })
      .setProtectedHeader({ alg, kid: keyId, typ: 'JWT' })
      .setExpirationTime(ASSERTION_LIFE)
      .sign(key);
    const body = new URLSearchParams({
      grant_type: 'client_credentials',
      scope,
      client_assertion_type: 'urn:ietf:params:oauth:client-assertion-type:jwt-bearer',
      client_assertion: assertion,
    });
    const answer = await exchange(tokenUrl, { method: 'POST', headers: { accept: 'application/json' }, body });
    const grant = grantSchema.safeParse(jsonOf(answer)).data;
    if (grant) return grant;
    const detail = Object.values(refusalSchema.safeParse(jsonOf(answer)).data ?? {}).join(', ');
    throw new NotTaken(`the token endpoint answered ${answer.status}, and gave no token`, { detail });
  };

  let held: Promise<string> | undefined;
  let renewAt = 0;
  const renew = async (): Promise<string> => {
    // Callers share the request that is in flight, and none is left with its failure.
    renewAt = Infinity;
    const grant = await ask().finally(() => (renewAt = 0));
    renewAt = Date.now() + RENEW_AT * grant.expires_in * 1000;
    return grant.access_token;
  };
  return {
    get: () => (held && Date.now() < renewAt ? held : (held = renew())),
    forget: () => (held = undefined),
  };
}

/** The two algorithms that SMART requires a server to know one of. */
function readKey(pem: string): { key: KeyObject; alg: string } {
  try {
    const key = createPrivateKey(pem);
    if (key.asymmetricKeyType === 'rsa') return { key, alg: 'RS384' };
    if (key.asymmetricKeyDetails?.namedCurve === 'secp384r1') return { key, alg: 'ES384' };
  } catch {
    // OpenSSL's words would not help.
  }
  throw new UsageError(
    'fhir.privateKey must be an RSA or P-384 private key in PEM. CONSILIUM_FHIR_PRIVATE_KEY_FILE names a file that holds it.',
  );
}
