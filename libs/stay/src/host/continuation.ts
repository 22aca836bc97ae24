import { isDeepStrictEqual } from 'node:util';
import { ErasedError } from '#engine';
import { defineResource, type DeliberatingHost } from '#platform';
import type { StayState } from '../rules';
import { isLong } from '../rules/carry';
import type { StayData, StayEvent, StayInput } from '../rules/events';
import { carryOf, patientOf, type AnyStay } from '../rules/versions';
import { link, type Stream } from './open-stays';

/** Replicas that differ during an upgrade must not hand a stay back and forth at every message. */
const LEAST_LIFE_MS = 300_000;

const feedingSince = defineResource({ open: () => Date.now() });

async function reasonToClose(
  host: DeliberatingHost,
  { state, opening, openedAt }: Stream,
): Promise<StayData<'stay.closed'>['reason'] | undefined> {
  const since = await host.use(feedingSince);
  if (state.version === 1) return 'rules';
  // The deliberation that is being opened would be opened again.
  if (state.task?.kind === 'deliberate') return undefined;
  if (isLong(state)) return 'length';
  const mayBeOutdated = openedAt < since || Date.now() - openedAt > LEAST_LIFE_MS;
  return mayBeOutdated && !isDeepStrictEqual(opening.pins, await host.deliberations.pins('stay')) ? 'pins' : undefined;
}

export async function readStream(host: DeliberatingHost, id: string): Promise<Stream> {
  const stream = await host.deliberations.current<AnyStay>(id);
  if (!stream) throw new ErasedError('the stay was erased');
  return stream;
}

/**
 * The stream that takes a stay's next fragment. One that is long, or has old rules or pins, is closed and continued in
 * a new one. Each step can be repeated by any replica, so the next message finishes what a crash has left.
 */
export async function takingStream(host: DeliberatingHost, stream: Stream): Promise<Stream> {
  const { id, opening } = stream;
  if (!stream.state.isClosed) {
    const reason = await reasonToClose(host, stream);
    if (!reason) return stream;
    await host.deliberations.record<AnyStay>(id, ({ isClosed }) =>
      isClosed ? [] : [{ type: 'stay.closed', data: { reason } }],
    );
  }
  const { state } = await readStream(host, id);
  let nextId = state.continuedIn;
  if (nextId === undefined) {
    const { patientId, encounterId = opening.subject.encounterId } = patientOf(state);
    const input: StayInput = { caseId: opening.subject.caseId, patientId, encounterId, carried: carryOf(id, state) };
    // No case id holds a NUL.
    nextId = (await host.deliberations.submit('stay', input, { identity: `\0${id}`, source: id })).id;
    await link(host, id, nextId);
  }
  const next = await readStream(host, nextId);
  return next.state.isClosed ? takingStream(host, next) : next;
}

/** Appends to whichever stream takes the stay's next events. Gives that stream, and the state that `decide` last saw. */
export async function recordIn(
  host: DeliberatingHost,
  known: Stream,
  decide: (state: StayState) => readonly StayEvent[],
): Promise<{ id: string; state: StayState }> {
  for (let stream = known; ; stream = await readStream(host, stream.id)) {
    stream = await takingStream(host, stream);
    if (stream.failure) await host.deliberations.retry(stream.id);
    let seen = undefined as StayState | undefined;
    const decideIfOpen = (state: AnyStay): readonly StayEvent[] => {
      seen = state.isClosed || state.version === 1 ? undefined : state;
      return seen ? decide(seen) : [];
    };
    await host.deliberations.record(stream.id, decideIfOpen, stream.sequence);
    if (seen) return { id: stream.id, state: seen };
  }
}
