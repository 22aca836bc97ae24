import { CASE_RULES, type Draft } from '#ehr/pure';
import type { Deliberation } from '#engine';
import type { DeliberatingHost } from '#platform';
import type { StayRecord } from '../rules/events';
import { draftOf } from '../rules/record';
import { carryOf, type AnyStay } from '../rules/versions';

export type Stream = Deliberation<AnyStay>;

/** A stay as the feed sees it, whatever its version. */
export interface KnownStay {
  readonly header: Draft;
  readonly record: StayRecord;
  /** The newest of its streams. Absent for a stay that is still to be opened. */
  readonly stream?: Stream;
}

export function knownAs(stream: Stream): KnownStay {
  const { id, state } = stream;
  if (state.version === 2) return { header: state.header, record: state.record, stream };
  const { record } = carryOf(id, state);
  return { header: draftOf(state.input.caseId, record, CASE_RULES), record, stream };
}

/** The stays that have any of these aliases, oldest first. */
export async function findStreams(host: DeliberatingHost, aliases: readonly string[]): Promise<Stream[]> {
  const named = await (await host.log()).presences.locate('stay', aliases);
  const found = await Promise.all(
    [...named].map(([id, sequence]) => host.deliberations.current<AnyStay>(id, sequence)),
  );
  const streams = found.filter((stream) => stream !== undefined);
  const newest: Stream[] = [];
  for (const stream of streams) {
    const next = streams.find(({ state }) => state.version === 2 && state.continuedFrom === stream.id);
    if (!next) newest.push(stream);
    // A crash may have come between opening a stream and noting that in the one before.
    else await link(host, stream.id, next.id);
  }
  return newest;
}

export function link(host: DeliberatingHost, from: string, stayId: string): Promise<void> {
  return host.deliberations.record<AnyStay>(from, ({ continuedIn }) =>
    continuedIn ? [] : [{ type: 'stay.continued', data: { stayId } }],
  );
}
