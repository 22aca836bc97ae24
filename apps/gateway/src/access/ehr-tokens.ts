import type { IncomingHttpHeaders } from 'node:http';
import { LRUCache } from 'lru-cache';
import type { Settings } from '#platform';
import { ehrTrustOf, type EhrTrust } from '#stay/outlets/cds/trust';
import { below } from '#stay/outlets/settings';
import type { Telemetry } from '#telemetry';
import { Refusal } from '../http/problem';
import type { Caller } from './caller';
import { bearerOf, IssuerKeys } from './tokens';

export const CDS_SERVICES = '/cds-services';

/** No key may have a name in brackets. Its roles count on the CDS Hooks routes alone. */
const EHR_CALLER: Caller = { name: '(EHR)', roles: ['read', 'submit'] };
/** CDS Hooks forbids `none` and every HMAC. */
const ALGORITHMS = ['ES', 'RS', 'PS'].flatMap((family) => [256, 384, 512].map((bits) => `${family}${bits}`));
/** A token is made for one call, so one that is older is refused whatever its `exp`. */
const OLDEST_TOKEN_SECONDS = 600;
const CLOCK_TOLERANCE_SECONDS = 30;
const NEW_KEYS_MILLISECONDS = 5000;

interface Visit {
  readonly headers: IncomingHttpHeaders;
  readonly routeOptions?: { readonly url?: string };
}

/** Checks the token that an EHR signs for each call, as CDS Hooks describes under "Trusting CDS Clients". */
export class EhrTokens {
  private readonly keys: IssuerKeys;
  private readonly spent = new LRUCache<string, true>({
    max: 200_000,
    ttl: (OLDEST_TOKEN_SECONDS + 2 * CLOCK_TOLERANCE_SECONDS) * 1000,
  });

  private constructor(
    private readonly trust: EhrTrust,
    private readonly onRefused: () => void,
  ) {
    this.keys = new IssuerKeys(trust.jwksUrl, { cooldownDuration: NEW_KEYS_MILLISECONDS });
  }

  /** Undefined where no EHR is trusted. */
  static of(settings: Settings, { outlets }: Telemetry): EhrTokens | undefined {
    const trust = ehrTrustOf(settings);
    return trust && new EhrTokens(trust, () => outlets.refusedTokens({}));
  }

  /** The EHR, or why its token is refused. Undefined for another route, or for what does not claim to be the EHR's. */
  async identify({ headers, routeOptions }: Visit): Promise<Caller | string | undefined> {
    const route = routeOptions?.url;
    const token = bearerOf(headers);
    if (!token || !route?.startsWith(CDS_SERVICES)) return undefined;
    const { decodeJwt } = await import('jose');
    try {
      if (decodeJwt(token).iss !== this.trust.issuer) return undefined;
    } catch {
      return undefined;
    }
    const fault = await this.faultOf(token, below(this.trust.publicUrl, route.slice(1)).href);
    if (fault) this.onRefused();
    return fault ?? EHR_CALLER;
  }

  private async faultOf(token: string, audience: string): Promise<string | undefined> {
    const checks = {
      ...{ issuer: this.trust.issuer, audience, algorithms: ALGORITHMS, requiredClaims: ['exp', 'jti'] },
      ...{ maxTokenAge: OLDEST_TOKEN_SECONDS, clockTolerance: CLOCK_TOLERANCE_SECONDS },
    };
    const wording = {
      expired: 'The token has expired.',
      unsigned: 'The token is not signed by a key of the EHR.',
      wrongClaim: (claim: string) =>
        `The token's "${claim}" is missing or wrong${claim === 'aud' ? `: it must be ${audience}` : ''}.`,
    };
    const claims = await this.keys.verify(token, checks, wording).catch(() => {
      this.onRefused();
      throw new Refusal(503, "The gateway cannot fetch the EHR's keys. `consilium check` says why.");
    });
    if (typeof claims === 'string') return claims;
    if (this.spent.has(String(claims.jti))) return 'This token has been used before.';
    this.spent.set(String(claims.jti), true);
    return undefined;
  }
}
