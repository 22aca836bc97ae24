import { setTimeout as sleep } from 'node:timers/promises';
import { backOff } from 'exponential-backoff';
import { attemptKey, type EffectContext, type Pins, type Port } from '#engine';
import { retryThroughOutage, type DeliberatingHost } from '#platform';
import type { AnyStay, DeliberateRequest, WaitRequest, WithdrawRequest } from '../rules';
import { DUE } from '../rules/news';
import { hasEnded } from '../rules/versions';

/** How long a pause can keep a new fragment from being assessed. */
const LOOK_EVERY_MS = 250;
/** And how long a panel that is not ready can. */
const PATIENCE_MS = 500;
/**
 * A panel that cannot be pinned is put off until the stay's next message. A stay that has ended gets none, so it tries
 * for this long. Longer would let such stays take up the stage's whole window.
 */
const LAST_SITTING_MS = 300_000;

export function port(host: DeliberatingHost): Port<WaitRequest | DeliberateRequest | WithdrawRequest> {
  async function wait({ until, seconds, fragments }: WaitRequest, context: EffectContext): Promise<void> {
    const end = performance.now() + Math.min(until - Date.now(), seconds * 1000);
    while (performance.now() < end) {
      await sleep(Math.min(LOOK_EVERY_MS, end - performance.now()), undefined, { signal: context.signal });
      const stay = await retryThroughOutage(host, () => host.deliberations.current<AnyStay>(context.deliberationId));
      if (!stay || (stay.state.version === 2 && stay.state.record.fragments !== fragments)) return;
    }
  }

  /** Pinning may wait for a search server or a download, which must not keep the stay's next values from the board. */
  async function pinPanel({ deliberationId, signal }: EffectContext): Promise<void> {
    const lastTryAt = Date.now() + LAST_SITTING_MS;
    const mayTryAgain = async (): Promise<boolean> => {
      if (signal.aborted || Date.now() > lastTryAt) return false;
      const stay = await retryThroughOutage(host, () => host.deliberations.current<AnyStay>(deliberationId));
      return stay !== undefined && hasEnded(stay.state);
    };
    const pin = (): Promise<Pins> => retryThroughOutage(host, () => host.deliberations.pins('mortality'));
    const pinned = backOff(pin, { maxDelay: 5000, numOfAttempts: Infinity, retry: mayTryAgain });
    while (!(await Promise.race([pinned, sleep(PATIENCE_MS, undefined, { signal, ref: false })]))) {
      const stay = await retryThroughOutage(host, () => host.deliberations.current<AnyStay>(deliberationId));
      if (stay?.state.version === 2 && stay.state.news >= DUE) throw new Error('its corpus or encoder is not ready');
    }
  }

  return {
    async perform(request, context) {
      const source = context.deliberationId;
      const sourceKey = attemptKey(context.step, context.attempt);
      if (request.kind === 'stay.wait') await wait(request, context);
      if (request.kind === 'stay.withdraw')
        await retryThroughOutage(host, () =>
          host.deliberations.withdraw(request.deliberationId, { by: source, sourceKey }),
        );
      if (request.kind !== 'stay.deliberate') return {};
      await pinPanel(context);
      const { attachment, trigger } = request;
      const acceptedAt = request.acceptedAt === undefined ? undefined : new Date(request.acceptedAt);
      const { id } = await retryThroughOutage(host, () =>
        host.deliberations.submit('mortality', attachment, { source, sourceKey, trigger, acceptedAt }),
      );
      return { deliberationId: id };
    },
  };
}
