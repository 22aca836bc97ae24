import { caseToFragments, type ReadOutcome } from '#ehr';
import { InputError, mapConcurrently } from '#engine';
import type { Result } from '#platform';
import { counted, progressBar, warn } from '../common';
import { refusal, rejection, type Tally } from '../tally';
import type { Destination } from './destination';
import { pacer, sleepUntil } from './pace';
import { reportDeliveries, SENT_AT_ONCE, type Delivery, type SendOptions } from './send-cases';

const DEFAULT_SPEED = 3600;
const HOUR_MILLISECONDS = 3_600_000;

/** Plays stays as a hospital's feed would bring them, all admitted at once. */
export async function playLive(
  source: AsyncIterable<ReadOutcome>,
  destination: Destination,
  options: SendOptions & { readonly speed?: number },
  tally: Tally,
): Promise<void> {
  const feed: { caseId: string; hour: number; body: string }[] = [];
  for await (const outcome of source) {
    if ('rejected' in outcome) await tally.add(rejection(outcome.rejected));
    else
      for (const { hour, body } of caseToFragments(outcome.case))
        feed.push({ caseId: outcome.case.caseId, hour, body: JSON.stringify(body) });
  }
  if (feed.length === 0) return;
  // Each stay's latest send, which gives its refusal, if any. The next waits for it, so a stay's messages keep their order.
  const stays = new Map(feed.map(({ caseId }) => [caseId, Promise.resolve<Result | undefined>(undefined)]));
  feed.sort((a, b) => a.hour - b.hour);

  const offsetOf = (hour: number): number => (hour * HOUR_MILLISECONDS) / (options.speed ?? DEFAULT_SPEED);
  warn(
    `Playing ${counted(feed.length, 'message')} of ${counted(stays.size, 'stay')}, over ${Math.ceil(offsetOf(feed.at(-1)!.hour) / 1000)} s or more.`,
  );
  const pace = pacer(options.rate);
  const startedAt = performance.now();
  const send = async ({ caseId, hour, body }: (typeof feed)[number]): Promise<Result | undefined> => {
    await sleepUntil(startedAt + offsetOf(hour));
    await pace();
    return destination.sendFragment(caseId, body).then(
      () => undefined,
      (error: unknown) => refusal(caseId, error),
    );
  };
  const sends = mapConcurrently(feed, SENT_AT_ONCE, (message) => {
    const sent = stays.get(message.caseId)!.then((refused) => refused ?? send(message));
    stays.set(message.caseId, sent);
    return sent;
  });
  const progress = progressBar('Playing', feed.length);
  try {
    while (!(await sends.next()).done) progress.tick();
  } finally {
    progress.stop();
  }

  const deliveries = [...stays].map(async ([caseId, sent]): Promise<Delivery> => {
    const refused = await sent;
    return refused ? { refused } : { caseId, receipt: { result: () => finalResult(destination, caseId) } };
  });
  await reportDeliveries(await Promise.all(deliveries), options, tally);
}

/** A stay's last deliberation, once the feed has been worked off up to its discharge. */
async function finalResult({ log }: Destination, caseId: string): Promise<Result | undefined> {
  const [row] = (await log.list({ workflow: 'stay', caseId })).rows;
  if (!row || row.status === 'running') return undefined;
  const stay = await log.result(row.deliberationId);
  if (stay.status === 'failed') return stay;
  if (stay.status === 'running' || stay.stay !== 'discharged') return undefined;
  const last = (stay.deliberations as { deliberationId: string }[]).at(-1);
  if (!last)
    throw new InputError(`the stay ended without a deliberation: see \`consilium show ${row.deliberationId}\``);
  return log.result(last.deliberationId);
}
