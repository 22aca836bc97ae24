import { z } from 'zod';
import { UsageError } from '#engine';
import { sectionOf, type CheckResult, type Host, type Settings } from '#platform';
import { isLoopback } from '#platform/listening';
import { checkBy, exchangeOf, jsonOf, NotTaken, requireSuccess } from '../http';
import { CDS_SETTINGS, OUTLET_SETTINGS } from '../settings';

/** The EHR whose signed tokens are taken, and the address that they must be made out to. */
export interface EhrTrust {
  readonly issuer: string;
  readonly jwksUrl: string;
  readonly publicUrl: string;
}

/** Undefined where none is set. A request's own Host header could name any audience, so the address is a setting. */
export function ehrTrustOf(settings: Settings): EhrTrust | undefined {
  const { issuer, jwksUrl } = sectionOf(settings, CDS_SETTINGS) ?? {};
  if (!issuer && !jwksUrl) return undefined;
  const { publicUrl } = sectionOf(settings, OUTLET_SETTINGS);
  if (!issuer || !jwksUrl || !publicUrl)
    throw new UsageError("Taking the EHR's tokens needs cds.issuer, cds.jwksUrl and outlets.publicUrl.");
  const { protocol, hostname } = new URL(jwksUrl);
  if (protocol !== 'https:' && !isLoopback(hostname))
    throw new UsageError('cds.jwksUrl must use https, or anyone on the way could issue tokens.');
  return { issuer, jwksUrl, publicUrl };
}

export async function check(host: Host): Promise<CheckResult[]> {
  const trust = ehrTrustOf(host.settings);
  if (!trust) return [];
  return checkBy('cds', "Correct cds.jwksUrl, which is where the EHR's public keys are.", async () => {
    const answer = await exchangeOf(host)(trust.jwksUrl, {});
    requireSuccess(answer, 'the EHR');
    const keys = z.object({ keys: z.array(z.object({ kty: z.string() })).min(1) }).safeParse(jsonOf(answer)).data?.keys;
    if (!keys) throw new NotTaken('the EHR gave no set of keys');
    return `tokens of ${trust.issuer} are taken; keys: ${keys.length}`;
  });
}
