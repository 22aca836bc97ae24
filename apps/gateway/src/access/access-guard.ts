import type { IncomingHttpHeaders } from 'node:http';
import { UsageError } from '#engine';
import { isLoopback } from '#platform/listening';
import type { GatewaySettings } from '#platform/settings/gateway';
import { Refusal } from '../http/problem';
import type { KeyStore } from './api-keys';
import { type Caller, LOCAL_CALLER, type Role } from './caller';
import type { EhrTokens } from './ehr-tokens';
import { hostName, isOwnOrigin } from './hosts';
import { RateLimiter } from './rate-limiter';
import type { SignOn } from './sign-on';
import { bearerOf } from './tokens';

/** `public` needs no key. A list needs a key with all of those roles, or with `admin`. */
export type Access = 'public' | readonly Role[];

/**
 * What a route does for a person who is limited to wards. `limited`: it shows and changes only their wards' records.
 * `none`: it touches no stored record. A route that says neither refuses such a person.
 */
export type WardRule = 'limited' | 'none';

const JWT = /^[\w-]+\.[\w-]+\.[\w-]*$/;

interface Visit {
  readonly headers: IncomingHttpHeaders;
  readonly ip: string;
}

/** Decides from a request's headers alone whether it may come in, so that no stranger's body is ever read. */
export class AccessGuard {
  private readonly limiter: RateLimiter;
  private readonly loopbackOnly: boolean;
  private readonly allowedHosts: readonly string[];
  private keysSeen: boolean;

  constructor(
    private readonly settings: GatewaySettings,
    private readonly keys: KeyStore,
    readonly signOn?: SignOn,
    private readonly ehr?: EhrTokens,
  ) {
    this.limiter = new RateLimiter(settings.requestsPerSecond);
    this.loopbackOnly = isLoopback(settings.host);
    this.allowedHosts = settings.allowedHosts.map((host) => host.toLowerCase());
    const exposure = exposureOf(settings);
    this.keysSeen = (exposure ?? signOn) !== undefined || keys.inUse;
    if (exposure && !signOn && !keys.anyActive) {
      throw new UsageError(
        `The gateway needs an API key, because ${exposure}. ` +
          'Make one with `consilium keys create NAME --role admin`, or set CONSILIUM_GATEWAY_ADMIN_KEY.',
      );
    }
  }

  /** Once true it stays true: deleting the keys file must not open a running gateway. */
  get needsKey(): boolean {
    return (this.keysSeen ||= this.keys.inUse);
  }

  async admit(visit: Visit, access: Access, wards?: WardRule): Promise<Caller | undefined> {
    this.refuseOtherSites(visit.headers, access);
    if (access === 'public') return undefined;
    const found = (await this.ehr?.identify(visit)) ?? (await this.examine(visit.headers));
    const caller = typeof found === 'string' ? undefined : found;
    const wait = this.limiter.take(caller && caller !== LOCAL_CALLER ? `key ${caller.name}` : visit.ip);
    if (wait > 0) {
      const detail = `More than ${this.settings.requestsPerSecond} requests a second (gateway.requestsPerSecond).`;
      throw new Refusal(429, detail, { 'retry-after': String(Math.ceil(wait)) });
    }
    if (typeof found === 'string') throw new Refusal(401, found, { 'www-authenticate': 'Bearer realm="consilium"' });
    const missing = found.roles.includes('admin') ? [] : access.filter((role) => !found.roles.includes(role));
    if (missing.length > 0) throw new Refusal(403, `"${found.name}" lacks the role ${missing.join(' and ')}.`);
    if (found.wards && !wards)
      throw new Refusal(403, `"${found.name}" is limited to wards, and this route reaches beyond any one ward.`);
    return found;
  }

  async identify(headers: IncomingHttpHeaders): Promise<Caller | undefined> {
    const found = await this.examine(headers);
    return typeof found === 'string' ? undefined : found;
  }

  /** Whose valid key a refused request came with. Where keys are off, that may be any web page, and so is nobody. */
  async keyHolder(headers: IncomingHttpHeaders): Promise<Caller | undefined> {
    const caller = await this.identify(headers).catch(() => undefined);
    return caller === LOCAL_CALLER ? undefined : caller;
  }

  /** The caller, or else why there is none. */
  private async examine(headers: IncomingHttpHeaders): Promise<Caller | string> {
    const bearer = bearerOf(headers);
    await this.keys.refresh();
    const holder = this.holderOf(bearer);
    if (holder) return holder;
    if (this.signOn && bearer && JWT.test(bearer)) return this.signOn.identify(bearer);
    if (headers.authorization) return 'This API key is unknown, expired or revoked.';
    return `Send an API key${this.signOn ? ' or an access token' : ''}, as "Authorization: Bearer KEY".`;
  }

  private holderOf(key: string | undefined): Caller | undefined {
    try {
      if (!this.needsKey) return LOCAL_CALLER;
      return key === undefined ? undefined : this.keys.identify(key);
    } catch {
      // The cause names a path, which is no business of a caller who is not yet known.
      throw new Refusal(503, 'The gateway cannot read its keys file. `consilium keys list` says why.');
    }
  }

  /** Any web page can make a browser call loopback, directly or by pointing its own name there (DNS rebinding). */
  private refuseOtherSites(headers: IncomingHttpHeaders, access: Access): void {
    const { host = '', origin } = headers;
    const name = hostName(host);
    if (this.loopbackOnly && !isLoopback(name) && !this.allowedHosts.some((allowed) => hostName(allowed) === name)) {
      throw new Refusal(403, 'This gateway answers only to loopback names, and to those in gateway.allowedHosts.');
    }
    // A link or an image on another site sends no Origin, and could still put reads into the access log.
    const fromOtherSite = access !== 'public' && /^(cross|same)-site$/.test(String(headers['sec-fetch-site']));
    if (fromOtherSite || (origin !== undefined && !isOwnOrigin(origin, host, this.allowedHosts))) {
      throw new Refusal(403, 'Requests from pages of other sites are refused.');
    }
  }
}

function exposureOf({ host, auth, allowedHosts }: GatewaySettings): string | undefined {
  if (!isLoopback(host)) return `it would listen on ${host}, beyond this machine`;
  if (allowedHosts.length > 0) return 'gateway.allowedHosts puts it behind a proxy';
  return auth === 'keys' ? 'gateway.auth is "keys"' : undefined;
}
