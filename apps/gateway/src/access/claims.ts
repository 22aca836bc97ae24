import { isRecord, printable } from '#engine';
import type { OidcSettings } from '#platform/settings/oidc';
import { type Caller, ROLES } from './caller';

/** No key's name has a colon, so the access log cannot confuse a person with a key. */
const PERSON = 'sso:';
/** A review's signature must fit 200 characters. */
const LONGEST_NAME = 128;
const ALL_WARDS = '*';

type Claims = Readonly<Record<string, unknown>>;

/** Who a verified token stands for. Undefined where it names nobody. */
export function callerOf(claims: Claims, settings: OidcSettings): Caller | undefined {
  const [name] = settings.nameClaims.flatMap((path) => textsOf(claimAt(claims, path)));
  if (name === undefined) return undefined;
  const held = textsOf(claimAt(claims, settings.rolesClaim));
  const wardsClaim = claimAt(claims, settings.wardsClaim);
  // A claim that cannot be understood still limits: it gives no ward.
  const wards = textsOf(wardsClaim);
  const isLimited = (wardsClaim !== undefined || settings.requireWards) && !wards.includes(ALL_WARDS);
  return {
    name: PERSON + printable(name).slice(0, LONGEST_NAME),
    roles: ROLES.filter((role) => settings.roles[role].some((value) => held.includes(value))),
    ...(isLimited && { wards }),
  };
}

/** Some providers name their claims by URLs, whose dots lead nowhere. */
function claimAt(claims: Claims, path: string): unknown {
  if (Object.hasOwn(claims, path)) return claims[path];
  return path.split('.').reduce<unknown>((inner, key) => (isRecord(inner) ? inner[key] : undefined), claims);
}

function textsOf(claim: unknown): string[] {
  return [claim].flat().filter((value): value is string => typeof value === 'string' && /^[^\0]+$/.test(value));
}
