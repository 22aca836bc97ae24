import { createHmac } from 'node:crypto';
import { UsageError } from '#engine';
import type { Delivery } from '#event-log';
import { sectionOf, type CheckResult, type DeliberatingHost, type Host, type RunningConnection } from '#platform';
import { consoleLink, type Assessment, type Bulletin } from './bulletin';
import { describeBacklog, startCourier } from './courier';
import { checkBy, exchangeOf, NotTaken, requireSuccess } from './http';
import { BANDS, OUTLET_SETTINGS, URGENCIES, WEBHOOK_SETTINGS, type WebhookSettings } from './settings';
import { summaryOf } from './wording';

const NAME = 'webhook';
const RECEIVER = 'the receiver';
const SHORTEST_KEY_BYTES = 16;
/** Standard Webhooks has this status disable the endpoint. */
const GONE = 410;
const DISABLED = `${RECEIVER} answered ${GONE}, so nothing is sent until its deliveries are resent or the service restarts`;

interface Message {
  /** The same on every attempt. */
  readonly id: string;
  readonly type: 'result.current' | 'result.withdrawn' | 'critical.raised';
  readonly timestamp: string;
  readonly data: object;
}

function keysOf({ secret = '' }: WebhookSettings): Buffer[] {
  return secret.split(/[\s,]+/).map((written) => {
    const key = Buffer.from(/^(?:whsec_)?([A-Za-z0-9+/]+={0,2})$/.exec(written)?.[1] ?? '', 'base64');
    if (key.length >= SHORTEST_KEY_BYTES) return key;
    throw new UsageError(
      `the webhook needs CONSILIUM_WEBHOOK_SECRET: whsec_ and a key of at least ${SHORTEST_KEY_BYTES} bytes in base64. ` +
        'Make one with: echo whsec_$(openssl rand -base64 32)',
    );
  });
}

/** As the Standard Webhooks specification has them, under "Signature scheme" and "Webhook headers". */
function signedHeaders(id: string, body: string, keys: readonly Buffer[]): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const sign = (key: Buffer): string => createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64');
  return {
    'content-type': 'application/json',
    'webhook-id': id,
    'webhook-timestamp': timestamp,
    'webhook-signature': keys.map((key) => `v1,${sign(key)}`).join(' '),
  };
}

/** A critical value passes any filter. An insufficient result has no band to pass by. */
export function isWanted(result: Assessment['result'], { fromUrgency, fromBand }: WebhookSettings): boolean {
  const reaches = (scale: readonly string[], value = '', least?: string): boolean =>
    least !== undefined && scale.indexOf(value) >= scale.indexOf(least);
  return (
    (fromUrgency ?? fromBand) === undefined ||
    (result.urgency === 'now' && !result.unreadHours) ||
    reaches(URGENCIES, result.urgency, fromUrgency) ||
    (result.reliability !== 'insufficient' && reaches(BANDS, result.riskBand, fromBand))
  );
}

function resultMessage(
  { wasOffered, isJoined }: Delivery,
  bulletin: Bulletin,
  settings: WebhookSettings,
): Message | undefined {
  const { standing, current, caseId, names, readAt } = bulletin;
  // A receiver knows a case by its id, and would take a twin's end for that of the result that stands.
  if (!standing || isJoined) return undefined;
  const id = `result_${standing.key}_${standing.revision}`;
  if (current) {
    const { result, recordedAt: timestamp } = current;
    return isWanted(result, settings) ? { id, type: 'result.current', timestamp, data: result } : undefined;
  }
  const { patientId, encounterId } = names;
  const data = { caseId, patientId, encounterId, revision: standing.revision, withdrawn: true };
  return wasOffered ? { id, type: 'result.withdrawn', timestamp: new Date(readAt).toISOString(), data } : undefined;
}

/** None where the value has been put right since, or a whole case's result has overtaken it and says the same. */
function criticalMessage({ id, turn }: Delivery, bulletin: Bulletin): Message | undefined {
  const { caseId, names, stay, pending, current, critical, urgency, readAt } = bulletin;
  const known = stay ? undefined : current?.result.critical;
  const isNews = critical.some(
    ({ variable, value }) => !known?.some((it) => it.variable === variable && it.value === value),
  );
  const { reliability, support } = stay ?? pending?.result ?? {};
  if (!isNews) return undefined;
  const { patientId, encounterId } = names;
  const data = { caseId, patientId, encounterId, critical, urgency, reliability, support };
  return { id: `critical_${id}_${turn}`, type: 'critical.raised', timestamp: new Date(readAt).toISOString(), data };
}

/** What every message has beside its news, so that a pager's text needs no second request. */
function contextOf(bulletin: Bulletin, publicUrl: string | undefined): object {
  const { stay, pending, current, names, dataAt, isOld } = bulletin;
  const { ward, bed } = stay ?? (pending ?? current)?.case.profile ?? {};
  return {
    ...{ ward, bed, patientIdentifiers: names.identifiers, summary: summaryOf(bulletin) },
    ...{ dataAt: new Date(dataAt).toISOString(), old: isOld, url: publicUrl && consoleLink(publicUrl, bulletin) },
  };
}

export function start(host: DeliberatingHost): Promise<RunningConnection> {
  const settings = sectionOf(host.settings, WEBHOOK_SETTINGS);
  const { publicUrl } = sectionOf(host.settings, OUTLET_SETTINGS);
  const [keys, exchange] = [keysOf(settings), exchangeOf(host)];
  return startCourier(host, {
    name: NAME,
    compose(delivery, bulletin) {
      // It has no new revision, and so would pass for a repeat.
      if (delivery.kind === 'patient') return undefined;
      const message = (delivery.kind === 'critical' ? criticalMessage : resultMessage)(delivery, bulletin, settings);
      if (!message) return undefined;
      const { id, type, timestamp, data } = message;
      const body = JSON.stringify({ type, timestamp, data: { ...data, ...contextOf(bulletin, publicUrl) } });
      return async () => {
        const headers = signedHeaders(id, body, keys);
        const answer = await exchange(settings.url!, { method: 'POST', headers, body });
        if (answer.status === GONE) throw new NotTaken(DISABLED, { halts: true });
        requireSuccess(answer, RECEIVER);
      };
    },
  });
}

/** It posts nothing, since a message might page someone. */
export function check(host: Host): Promise<CheckResult[]> {
  const settings = sectionOf(host.settings, WEBHOOK_SETTINGS);
  return checkBy(NAME, 'Start the receiver, or correct CONSILIUM_WEBHOOK_URL.', async () => {
    keysOf(settings);
    const answer = await exchangeOf(host)(settings.url!, { method: 'HEAD' });
    // A receiver need not like an unsigned HEAD, but a redirect or a gateway's error would meet a message too.
    if (/^(3..|50[234])$/.test(String(answer.status))) requireSuccess(answer, RECEIVER);
    return `${new URL(settings.url!).host} answers; ${await describeBacklog(host, NAME)}`;
  });
}
