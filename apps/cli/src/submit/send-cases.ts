import { setTimeout as sleep } from 'node:timers/promises';
import type { ReadOutcome } from '#ehr';
import { mapConcurrently } from '#engine';
import { statedOutcomeOf } from '#outcome/rules';
import type { Result } from '#platform';
import { progressBar } from '../common';
import { refusal, rejection, type Outcome, type Tally } from '../tally';
import type { Destination, Receipt } from './destination';
import { pacer } from './pace';

export const SENT_AT_ONCE = 16;
const POLL_MILLISECONDS = { first: 50, longest: 1000 };

export interface SendOptions {
  readonly rate?: number;
  readonly wait?: boolean;
  readonly timeout?: number;
}

export type Delivery = { readonly caseId: string; readonly receipt: Receipt } | { readonly refused: Result };

export async function sendCases(
  source: AsyncIterable<ReadOutcome>,
  destination: Destination,
  options: SendOptions,
  tally: Tally,
): Promise<void> {
  const pace = pacer(options.rate);
  const deliveries = mapConcurrently(source, SENT_AT_ONCE, async (outcome): Promise<Delivery> => {
    if ('rejected' in outcome) return { refused: rejection(outcome.rejected) };
    const { caseId } = outcome.case;
    await pace();
    // A case is sent in Consilium's own form, which holds no outcome.
    const stated = statedOutcomeOf(outcome.case, outcome.endings);
    const sending = Promise.resolve(stated && destination.sendOutcome(stated));
    return sending
      .then(() => destination.sendCase(outcome.case))
      .then(
        (receipt) => ({ caseId, receipt }),
        (error: unknown) => ({ refused: refusal(caseId, error) }),
      );
  });
  await reportDeliveries(deliveries, options, tally);
}

/** Reports in the order of sending. Waiting for a result never holds up the sending. */
export async function reportDeliveries(
  deliveries: AsyncIterable<Delivery> | Iterable<Delivery>,
  { wait, timeout = Infinity }: SendOptions,
  tally: Tally,
): Promise<void> {
  const progress = progressBar(wait ? 'Deliberating' : 'Sending');
  const patience = { until: Infinity };
  let count = 0;
  let reported = Promise.resolve();
  let broken = false;
  const report = async (delivery: Delivery): Promise<void> => {
    if (broken) return;
    await tally.add(await outcomeOf(delivery, wait ? patience : undefined));
    progress.tick();
  };
  try {
    for await (const delivery of deliveries) {
      if (broken) break;
      count++;
      reported = reported.then(() => report(delivery));
      reported.catch(() => (broken = true));
    }
    progress.setTotal(count);
    patience.until = Date.now() + timeout * 1000;
    await reported;
  } finally {
    broken = true;
    patience.until = 0;
    progress.stop();
  }
}

async function outcomeOf(delivery: Delivery, patience: { readonly until: number } | undefined): Promise<Outcome> {
  if ('refused' in delivery) return delivery.refused;
  const { caseId, receipt } = delivery;
  if (!patience) return { caseId, deliberationId: receipt.deliberationId, status: 'submitted' };
  for (let pause = POLL_MILLISECONDS.first; ; pause = Math.min(pause * 1.5, POLL_MILLISECONDS.longest)) {
    const result = await receipt.result().catch((error: unknown) => refusal(caseId, error));
    if (result && result.status !== 'running') return result;
    if (Date.now() >= patience.until)
      return { ...result, caseId, status: 'running', error: 'no result within --timeout; the platform keeps the case' };
    await sleep(pause);
  }
}
