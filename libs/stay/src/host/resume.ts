import { ErasedError, messageOf } from '#engine';
import type { DeliberatingHost } from '#platform';
import { RELEASED_ALIAS } from '../rules/version-1/result';
import { hasEnded, type AnyStay } from '../rules/versions';
import { takingStream } from './continuation';

/** Carries the stays that the first release left open into today's rules, so that they are on the board before their next message. */
export async function resumeReleasedStays(host: DeliberatingHost, stopping: AbortSignal): Promise<void> {
  const { presences } = await host.log();
  // The newest are the likeliest to be in a bed.
  for (const id of (await presences.find('stay', [RELEASED_ALIAS])).reverse()) {
    if (stopping.aborted) return;
    try {
      const stream = await host.deliberations.current<AnyStay>(id);
      if (stream && !hasEnded(stream.state)) await takingStream(host, stream);
      else await presences.dropAlias(id, RELEASED_ALIAS);
    } catch (error) {
      if (!(error instanceof ErasedError))
        host.signals.emit('warning', `stay ${id} reaches the board only with its next message: ${messageOf(error)}`);
    }
  }
}
