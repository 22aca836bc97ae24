import { readFragments } from '#ehr';
import { CASE_RULES, type Draft, type Ending, warningsOf } from '#ehr/pure';
import { ErasedError } from '#engine';
import { inputs } from '#mortality/host/inputs';
import { recordFeedEndings } from '#outcome/host/record';
import { requireStorable, type DeliberatingHost } from '#platform';
import type { StayState } from '../rules';
import { admit, asFragment, draftOf, EMPTY_RECORD, withFragment } from '../rules/record';
import { readStream, recordIn } from './continuation';
import { joinVisits } from './join';
import { findStreams, knownAs, type KnownStay } from './open-stays';
import { aliasesToAsk, fits, route } from './route';

export interface AcceptedStay {
  readonly caseId: string;
  /** The id of the stream that took the message, for `show`, `replay` and `verify`. */
  readonly stayId: string;
  /** What of this message was left out or corrected, as far as one message shows. */
  readonly warnings: readonly string[];
}

/** What is to be kept of a draft, given the stay that it would join. */
type Screen = (draft: Draft, stay: Draft | undefined) => Draft | undefined;

interface Sending {
  readonly sentAt?: Date;
  /** When its sender says that it wrote the message. One from before an erasure opens no stay and no outcome. */
  readonly writtenAt?: Date;
}

/** A stay as it will be once it has its part of a message. */
interface Delivery extends KnownStay {
  readonly drafts: readonly Draft[];
}

/**
 * Adds a message of the live feed to the stays that it speaks of, and returns once that is committed. The same
 * message again changes nothing. Throws `InputError`, with nothing stored, for one that can never be accepted.
 */
export async function acceptFragment(
  host: DeliberatingHost,
  bytes: Uint8Array,
  { screen = (draft) => draft, sentAt, writtenAt = sentAt }: Sending & { readonly screen?: Screen } = {},
): Promise<{ stays: AcceptedStay[] }> {
  const accepted = new Map<string, AcceptedStay>();
  const merges = new Set<Draft>();
  const erasures: ErasedError[] = [];
  const endings = new Map<Draft, readonly Ending[]>();
  const keep: Screen = (draft, stay) => {
    const part = screen(draft, stay);
    if (part && endings.has(draft)) endings.set(part, endings.get(draft)!);
    return part;
  };
  // What meets a stay that another message has just opened for someone else is routed again.
  for (let waiting = await readFragments(bytes, { ...(await host.use(inputs)), endings }); waiting.length > 0;) {
    const deliveries = await address(host, waiting, keep);
    await recordFeedEndings(host, endings, deliveries, writtenAt);
    waiting = [];
    for (const delivery of deliveries) {
      const { header, drafts } = delivery;
      try {
        const stayId = await deliver(host, delivery, { sentAt, writtenAt });
        if (stayId) accepted.set(header.caseId, { caseId: header.caseId, stayId, warnings: warningsOf(drafts) });
        else waiting.push(...drafts);
        for (const draft of drafts) if (draft.formerCaseIds) merges.add(draft);
      } catch (error) {
        if (!(error instanceof ErasedError)) throw error;
        erasures.push(error);
      }
    }
  }
  for (const merge of merges) await joinVisits(host, merge);
  if (erasures[0] && accepted.size === 0) throw erasures[0];
  return { stays: [...accepted.values()] };
}

/** Works out where each draft goes, and tries it there, before anything is written. */
async function address(host: DeliberatingHost, drafts: readonly Draft[], screen: Screen): Promise<Delivery[]> {
  const streams = await findStreams(host, [...new Set(drafts.flatMap(aliasesToAsk))]);
  const stays = new Map<string, Delivery>(streams.map(knownAs).map((it) => [it.header.caseId, { ...it, drafts: [] }]));
  for (const stated of drafts) {
    for (const caseId of route(stated, [...stays.values()])) {
      const draft = screen(stated, stays.get(caseId)?.header);
      if (!draft) continue;
      const known = stays.get(caseId) ?? { record: EMPTY_RECORD, drafts: [] };
      const fragment = asFragment(known.record, draft, 0);
      const record = fragment ? withFragment(known.record, fragment, CASE_RULES) : known.record;
      const header = draftOf(caseId, record, CASE_RULES);
      requireStorable({ caseId, patientId: header.patientId, encounterId: header.encounterId });
      stays.set(caseId, { ...known, header, record, drafts: [...known.drafts, draft] });
    }
  }
  return [...stays.values()].filter((it) => it.drafts.length > 0);
}

/** The id of the stream that took the drafts, or none where the stay has turned out to be another patient's. */
async function deliver(
  host: DeliberatingHost,
  delivery: Delivery,
  { sentAt, writtenAt }: Sending,
): Promise<string | undefined> {
  const { header, drafts } = delivery;
  const { caseId, patientId, encounterId } = header;
  let { stream } = delivery;
  // A message from before a stay began may be from before an erasure too, which opening checks.
  if (!stream || (sentAt && sentAt.getTime() <= (delivery.record.firstAt || Infinity))) {
    const input = { caseId, patientId, encounterId };
    const { id } = await host.deliberations.submit('stay', input, {
      sentAt: writtenAt,
      sentAbout: header,
      identity: caseId,
    });
    stream ??= await readStream(host, id);
  }
  const isForeign = (stay: StayState): boolean => !delivery.stream && !fits({ ...drafts[0]!, caseId }, stay.header);
  const { id, state } = await recordIn(host, stream, (it) =>
    isForeign(it) ? [] : admit(it.record, drafts, Date.now()),
  );
  return isForeign(state) ? undefined : id;
}
