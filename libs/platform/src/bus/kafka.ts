import type { KafkaBus } from '#bus';
import { ConsiliumError, messageOf, sha256, UsageError } from '#engine';
import { defineResource, type Host } from '../host';
import { telemetry } from '../monitoring/telemetry';

const PUBLISH_ATTEMPTS = 3;

const PROVISION = 'Have an administrator create the topics and access rules that `consilium topics` prints.';

/** What a failure to reach Kafka most likely needs, by the words of its cause. */
const FIXES: readonly [RegExp, string][] = [
  [/SASL|authentication/i, 'Check kafka.saslMechanism, kafka.username and kafka.password.'],
  [
    /certificate|altnames/i,
    "Point kafka.caFile at the brokers' certificate authority, and use a host name from their certificate.",
  ],
  [/authoriz/i, PROVISION],
  [/would not create/, `${PROVISION} kafka.omitTopicSettings leaves out a setting that the cluster refuses.`],
  [
    /Closed connection|TLS|SSL|ECONNRESET/,
    'The port answers, but hangs up: check that kafka.tls and the SASL settings match its listener.',
  ],
];
const GENERAL_FIX =
  'Check that Kafka runs, CONSILIUM_KAFKA_BROKERS, and that the advertised listeners can be reached from here.';

export const fixFor = (error: unknown): string =>
  FIXES.find(([cause]) => cause.test(messageOf(error)))?.[1] ?? GENERAL_FIX;

export function usesKafka({ settings }: Pick<Host, 'settings'>): boolean {
  return settings.kafka.brokers.length > 0;
}

export const kafka = defineResource<KafkaBus>({
  async open(host) {
    if (!usesKafka(host)) throw new UsageError('This needs Kafka. Set CONSILIUM_KAFKA_BROKERS.');
    const [{ KafkaBus }, { topicsOf }] = await Promise.all([import('#bus'), import('./layout.js')]);
    const { logger } = await host.use(telemetry);
    return KafkaBus.open(host.settings.kafka, topicsOf(host.workflows), logger);
  },
  close: (bus) => bus.close(),
});

/** For a command, to which Kafka out of reach is a fault of set-up, and not an outage to wait out. */
export async function withKafka<Value>(
  host: Pick<Host, 'settings' | 'use'>,
  job: (bus: KafkaBus) => Promise<Value>,
): Promise<Value> {
  const bus = await host.use(kafka);
  try {
    return await job(bus);
  } catch (error) {
    if (error instanceof ConsiliumError) throw error;
    const brokers = host.settings.kafka.brokers.join(', ');
    throw new UsageError(`cannot use Kafka at ${brokers}: ${messageOf(error)}. ${fixFor(error)}`, { cause: error });
  }
}

/** Writes to the cases topic, and resolves when Kafka has acknowledged. A repeat is harmless, so a failure is tried again. */
export async function publishCases(
  host: Pick<Host, 'settings' | 'use'>,
  cases: readonly { readonly caseId: string; readonly body: string | Uint8Array }[],
  { workflow }: { readonly workflow?: string } = {},
): Promise<void> {
  const { CASES, WORKFLOW_HEADER } = await import('./layout.js');
  const headers: Record<string, string> = workflow ? { [WORKFLOW_HEADER]: workflow } : {};
  // Tools show keys freely. One byte of a digest keeps a case's versions in order, and cannot be traced to its id.
  const keyOf = (caseId: string): string => sha256(caseId).slice(0, 2);
  const messages = cases.map(({ caseId, body }) => ({
    topic: CASES.topics[0],
    key: keyOf(caseId),
    value: body,
    headers,
  }));
  await withKafka(host, async (bus) => {
    for (let attempt = 1; ; attempt++) {
      try {
        return await bus.publish(messages);
      } catch (error) {
        if (error instanceof ConsiliumError || attempt === PUBLISH_ATTEMPTS) throw error;
      }
    }
  });
}
