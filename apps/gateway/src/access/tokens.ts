import type { IncomingHttpHeaders } from 'node:http';
import type { JWTPayload, JWTVerifyGetKey, JWTVerifyOptions, RemoteJWKSetOptions } from 'jose';

export const bearerOf = ({ authorization = '' }: IncomingHttpHeaders): string | undefined =>
  /^Bearer +(\S+)$/i.exec(authorization)?.[1];

/** What the sender of a refused token is told. */
interface Wording {
  readonly expired: string;
  readonly unsigned: string;
  wrongClaim(claim: string): string;
}

/** These concern the issuer's keys, and not the token. The plain error stands for an answer that holds no keys. */
const OF_THE_KEYS = /^ERR_(JOSE_GENERIC|JWKS_(TIMEOUT|INVALID))$/;

/** The keys that an issuer of tokens publishes. They are fetched when the first token comes. */
export class IssuerKeys {
  private keys?: JWTVerifyGetKey;

  constructor(
    private readonly url: string,
    private readonly fetching: RemoteJWKSetOptions,
  ) {}

  /** The token's claims, or else why it is refused. Throws where the keys cannot be had. */
  async verify(token: string, checks: JWTVerifyOptions, wording: Wording): Promise<JWTPayload | string> {
    const { createRemoteJWKSet, errors, jwtVerify } = await import('jose');
    this.keys ??= createRemoteJWKSet(new URL(this.url), this.fetching);
    try {
      return (await jwtVerify(token, this.keys, checks)).payload;
    } catch (error) {
      if (error instanceof errors.JWTExpired) return wording.expired;
      if (error instanceof errors.JWTClaimValidationFailed) return wording.wrongClaim(error.claim);
      if (error instanceof errors.JOSEError && !OF_THE_KEYS.test(error.code)) return wording.unsigned;
      throw error;
    }
  }
}
