import type { VNode } from 'preact';
import type { Result } from '#platform';
import { usePolled } from '../api/hooks';
import { formatTime } from '../format';
import { Notice } from '../ui/elements';

const ASK_EVERY_MILLISECONDS = 3000;

/** Why a running deliberation is not getting on. An outage writes no event, so this asks. */
export function DelayNotice({ id }: { id: string }): VNode | null {
  const { data } = usePolled<Result>(`deliberations/${id}`, ASK_EVERY_MILLISECONDS);
  if (!data?.delay) return null;
  return (
    <Notice tone="warn" title={`Delayed since ${formatTime(data.delay.since)}.`}>
      {data.delay.cause} The deliberation goes on by itself once the server answers.
    </Notice>
  );
}
