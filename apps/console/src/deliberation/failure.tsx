import type { VNode } from 'preact';
import { call } from '../api/client';
import { useAction } from '../api/hooks';
import { useMay } from '../api/session';
import { Notice } from '../ui/elements';
import { Failed } from '../ui/states';
import { withoutCommands } from '../without-commands';
import type { WorkflowViewProps } from '../workflows/view';

/** Why a deliberation stopped, and the way on. */
export function FailureNotice({
  snapshot: { id, failure },
  current,
}: Pick<WorkflowViewProps, 'snapshot' | 'current'>): VNode | null {
  const mayRetry = useMay('read', 'submit');
  const action = useAction();
  if (!failure) return null;
  const retry = (): void => action.run(() => call(`deliberations/${id}/retry`, { method: 'POST' }));
  return (
    <Notice tone="danger" title={`Failed at ${failure.step}:`}>
      {withoutCommands(failure.cause)}{' '}
      {mayRetry && current && (
        <button type="button" disabled={action.busy} onClick={retry}>
          Retry
        </button>
      )}
      <Failed error={action.error} />
    </Notice>
  );
}
