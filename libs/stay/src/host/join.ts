import { CASE_RULES, type Draft, mergeDrafts } from '#ehr/pure';
import type { DeliberatingHost } from '#platform';
import { unpacked } from '../rules/packing';
import { admit, entriesOf } from '../rules/record';
import { isOver } from '../rules/result';
import { recordIn } from './continuation';
import { findStreams, knownAs } from './open-stays';
import { aliasesToAsk, fits } from './route';

/**
 * Where a merge of two visits has reached an open stay for each, the former ends, and the other takes all that it knew.
 * Each step can be repeated, so the same message again finishes what a crash has left.
 */
export async function joinVisits(host: DeliberatingHost, merge: Draft): Promise<void> {
  const stays = (await findStreams(host, aliasesToAsk(merge))).map(knownAs).filter(({ header }) => fits(merge, header));
  const kept = stays.find(({ header, record }) => header.caseId === merge.caseId && !record.joinedTo);
  if (!kept) return;
  const { caseId } = kept.header;
  for (const former of stays.filter((it) => it !== kept && (!isOver(it) || it.record.joinedTo === caseId))) {
    const ended = await recordIn(host, former.stream!, ({ record }) =>
      record.joinedTo ? [] : [{ type: 'stay.joined', data: { caseId } }],
    );
    const record = unpacked(ended.state.record);
    const known = mergeDrafts(caseId, [...record.pieces, { caseId, entries: entriesOf(record) }], CASE_RULES);
    await recordIn(host, kept.stream!, (state) => admit(state.record, [known], Date.now()));
  }
}
