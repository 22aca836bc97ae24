import { DELIBERATION_REVIEWED, NotFoundError, type Review } from '#engine';
import { recordAccess } from '#event-log';
import type { DeliberatingHost } from '#platform';
import { STREAM_PREFIX_LENGTH } from './cards';
import type { Feedback } from './protocol';

/**
 * Records each outcome as a review of what its card showed, once however often it is sent. A card that is
 * unknown, of another ward, or whose case is gone, is reported once the others are recorded.
 */
export async function recordFeedback(
  host: DeliberatingHost,
  items: readonly Feedback[],
  { name: reviewer, wards }: { readonly name: string; readonly wards?: readonly string[] },
  onRecorded: (item: Feedback) => void,
): Promise<void> {
  const { directory, dataSource } = await host.log();
  const unknown: string[] = [];
  for (const item of items) {
    const [id] = await directory.withPrefix(item.card.slice(0, STREAM_PREFIX_LENGTH));
    if (!id || (wards && !(await directory.isInWards(id, wards))) || !(await host.deliberations.current(id))) {
      unknown.push(item.card);
      continue;
    }
    const review = reviewOf(item, reviewer);
    const { reviews } = await host.deliberations.view(id);
    if (reviews.some(({ note }) => note === review.note)) continue;
    await host.deliberations.record(id, [{ type: DELIBERATION_REVIEWED, data: review }]);
    await recordAccess(dataSource, reviewer, `cds feedback: ${item.outcome}`, [id]);
    onRecorded(item);
  }
  if (unknown.length > 0) throw new NotFoundError(`No case has a card with the id ${unknown.join(' or ')}.`);
}

function reviewOf({ card, outcome, outcomeTimestamp, overrideReason }: Feedback, reviewer: string): Review {
  const { reason, userComment } = overrideReason ?? {};
  const why = [reason?.display ?? reason?.code, userComment].filter(Boolean).join(': ');
  const what = `The card ${card} was ${outcome} in the EHR${outcomeTimestamp ? ` at ${outcomeTimestamp}` : ''}.`;
  return { decision: outcome === 'accepted' ? 'agree' : 'override', reviewer, note: why ? `${what} ${why}` : what };
}
