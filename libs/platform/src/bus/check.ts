import { WAKE_TOPIC, type KafkaBus } from '#bus';
import { messageOf, UsageError } from '#engine';
import type { Host } from '../host';
import type { CheckResult } from '../workflows/registration';
import { fixFor, kafka, usesKafka } from './kafka';
import { serviceLayouts, subscriptionsOf } from './layout';

type Cluster = Awaited<ReturnType<KafkaBus['describe']>>;

export async function check(host: Host): Promise<CheckResult[]> {
  if (!usesKafka(host)) return [{ name: 'bus', ok: true, detail: 'in process' }];
  const brokers = host.settings.kafka.brokers.join(', ');
  try {
    const bus = await host.use(kafka);
    const cluster = await bus.describe(serviceLayouts(host.workflows).flatMap(subscriptionsOf));
    const { ok, detail, fix } = await checkTopics(bus);
    const reached = { name: 'Kafka', ok, detail: `${brokers}: ${cluster.brokers} broker(s); ${detail}`, fix };
    return [reached, await checkServices(host, cluster)];
  } catch (error) {
    const fix = error instanceof UsageError ? undefined : fixFor(error);
    return [{ name: 'Kafka', ok: false, detail: `${brokers}: ${messageOf(error)}`, fix }];
  }
}

async function checkTopics(bus: KafkaBus): Promise<Omit<CheckResult, 'name'>> {
  const { missing, refusal, uncompacted } = await bus.describeTopics();
  if (refusal) {
    const detail = `missing, or hidden from this account: ${missing.join(', ')}. ${refusal}`;
    return { ok: false, detail, fix: fixFor(refusal) };
  }
  if (uncompacted.length > 0) {
    const fix = 'Set cleanup.policy=compact, or the last message of a key expires too.';
    return { ok: false, detail: `not compacted: ${uncompacted.join(', ')}`, fix };
  }
  const toMake = `${missing.length} topics are yet to be made, which a service may do as it starts`;
  return { ok: true, detail: missing.length > 0 ? toMake : 'every topic exists' };
}

async function checkServices(host: Host, cluster: Cluster): Promise<CheckResult> {
  const fullName = (name: string): string => `${host.settings.kafka.topicPrefix}.${name}`;
  // A log that cannot be opened has its own line.
  const due = await host.log().then(
    ({ directory }) => directory.countDue(),
    () => undefined,
  );
  const states = serviceLayouts(host.workflows).map((service) => {
    const names = subscriptionsOf(service).map(({ group }) => fullName(group));
    const groups = cluster.groups.filter(({ group }) => names.includes(group));
    // The lag on the shared topic counts other stages' wakes too. The log knows whose they are.
    const lags = groups.flatMap(({ lags }) => lags).filter(({ topic }) => topic !== fullName(WAKE_TOPIC));
    const unread = lags.reduce((sum, { lag }) => sum + lag, 0);
    const waiting = Math.max(unread, due?.get(service.name) ?? 0);
    return { name: service.name, replicas: Math.min(...groups.map(({ members }) => members)), waiting };
  });
  const running = states.filter(({ replicas }) => replicas > 0);
  const neglected = states.filter(({ replicas, waiting }) => replicas === 0 && waiting > 0);
  const detail = [
    running.length > 0 ? running.map(({ name, replicas }) => `${name} x${replicas}`).join(', ') : 'none is running',
    ...neglected.map(({ name, waiting }) => `${waiting} message(s) wait for ${name}`),
  ].join('; ');
  // With no service at all, commands may be doing the work themselves.
  const ok = running.length === 0 || neglected.length === 0;
  const fix = ok ? undefined : `Start it: consilium serve ${neglected.map(({ name }) => name).join(' ')}`;
  return { name: 'services', ok, detail, fix };
}
