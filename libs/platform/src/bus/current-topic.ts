import type { Bus, BusMessage } from '#bus';
import { canonicalJson, ConsiliumError, ErasedError } from '#engine';
import { keyOfNotice, type CurrentResult, type OutboxMessage } from '#event-log';
import type { Host } from '../host';
import type { HasStreams } from '../runtime/streams';
import { viewOf, type Result } from '../views';

export type CurrentTopicNeeds = HasStreams & Pick<Host, 'log' | 'workflows' | 'settings' | 'signals'>;

/** The trigger of a case that was sent whole. */
export const SUBMISSION = 'submission';
/** Where a result is too large for Kafka, its fields of more than this many characters are left out. */
const SHORT_FIELD_LENGTH = 300;

/**
 * Publishes what is current now for each case that the notices name, whatever was when they were written. It then looks
 * again, and repeats until nothing has changed. So a relay that was slow, and put an old result after another relay's
 * new one or after a tombstone, puts that right before its notice is deleted.
 */
export async function publishCurrent(
  host: CurrentTopicNeeds,
  bus: Pick<Bus, 'publish'>,
  notices: readonly OutboxMessage[],
): Promise<void> {
  const workflows = new Map(notices.map((notice) => [keyOfNotice(notice), notice.workflow]));
  const published = new Map<string, number>();
  for (let keys = [...workflows.keys()]; keys.length > 0;) {
    const results = await (await host.log()).currentResults.read(keys);
    const due = results.filter(({ key, revision }) => published.get(key) !== revision);
    const messages = await Promise.all(
      due.map((result) => messageOf(host, workflows.get(result.key) as string, result)),
    );
    await bus.publish(messages.flat());
    for (const { key, revision } of due) published.set(key, revision);
    keys = due.map(({ key }) => key);
  }
}

/** The result as every outlet gives it. Undefined where it is withdrawn or erased. */
async function currentValue(
  host: HasStreams & Pick<Host, 'workflows'>,
  { streamId, sequence, revision, trigger }: CurrentResult,
): Promise<Result | undefined> {
  if (streamId === null || sequence === null) return undefined;
  const streams = await host.streams();
  try {
    const deliberation = await streams.finishedAt(streamId, sequence);
    const result = host.workflows.resultOf(viewOf(deliberation, await streams.eventsOf(deliberation)));
    return { ...result, revision, trigger: trigger ?? SUBMISSION };
  } catch (error) {
    if (error instanceof ErasedError) return undefined;
    throw error;
  }
}

async function messageOf(host: CurrentTopicNeeds, workflow: string, current: CurrentResult): Promise<BusMessage[]> {
  const topic = host.workflows.get(workflow).current?.topic;
  if (topic === undefined) return [];
  let result: Result | undefined;
  try {
    result = await currentValue(host, current);
  } catch (error) {
    // One damaged record must not hold up every other case.
    if (!(error instanceof ConsiliumError)) throw error;
    host.signals.emit('warning', `a current result is not published: ${error.message}`);
    return [];
  }
  const { key, revision, streamId } = current;
  const headers: Record<string, string> = {
    ce_specversion: '1.0',
    ce_id: `${key}:${revision}`,
    ce_source: `/consilium/${workflow}`,
    ce_type: `consilium.${topic}`,
    ce_time: new Date().toISOString(),
    ce_sequence: String(revision).padStart(10, '0'),
  };
  if (!result || !streamId) return [{ topic, key, value: null, headers }];
  Object.assign(headers, { ce_subject: streamId, 'content-type': 'application/json' });
  const value = canonicalJson(result);
  if (Buffer.byteLength(value) <= host.settings.kafka.maxBatchBytes) return [{ topic, key, value, headers }];
  // An event that is too large travels with no value, which here would be a tombstone.
  const short = Object.entries(result).filter(
    ([, field]) => JSON.stringify(field ?? null).length <= SHORT_FIELD_LENGTH,
  );
  headers.ce_dataref = `/v1/deliberations/${streamId}`;
  return [{ topic, key, value: canonicalJson(Object.fromEntries(short)), headers }];
}
