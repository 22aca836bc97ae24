import type { VNode } from 'preact';
import { download } from '../api/client';
import { useAction } from '../api/hooks';
import { href } from '../router';
import { Badge, Notice, StatusBadge } from '../ui/elements';
import { Failed } from '../ui/states';
import type { WorkflowViewProps } from '../workflows/view';
import { DelayNotice } from './delay';
import { FailureNotice } from './failure';

export function Heading({ snapshot, current }: WorkflowViewProps): VNode {
  const { id, subject, workflow, status, forkOf, reviews } = snapshot;
  const { supersededBy, withdrawn, purpose } = snapshot.result;
  const action = useAction();
  const save = (format: string): void =>
    action.run(() => download(`export?id=${id}&format=${format}`, `consilium-${id.slice(0, 8)}.${format}`));
  const overrides = reviews.filter(({ decision }) => decision === 'override');
  return (
    <>
      <div class="row">
        <h1>{subject.caseId}</h1>
        <StatusBadge status={status} />
        <Badge>{workflow}</Badge>
        {reviews.length > 0 && overrides.length === 0 && <Badge tone="accent">agreed</Badge>}
        {subject.patientId && (
          <a href={href(['deliberations'], { patientId: subject.patientId })}>Patient {subject.patientId}</a>
        )}
        <button type="button" class="push" disabled={action.busy} onClick={() => save('html')}>
          Printable report
        </button>
        <button type="button" disabled={action.busy} onClick={() => save('json')}>
          Signed export
        </button>
      </div>
      <Failed error={action.error} />
      {supersededBy && (
        <Notice tone="warn" title={withdrawn ? 'This result was withdrawn.' : 'This result has been superseded.'}>
          <a href={href(['deliberations', supersededBy])}>{withdrawn ? 'Open the stay' : 'Open the current result'}</a>
        </Notice>
      )}
      {purpose === 'evaluation' && <Notice tone="info">This is an evaluation, and not the case's result.</Notice>}
      {overrides.map(({ reviewer, note }, index) => (
        <Notice key={index} tone="warn" title={`Overridden by ${reviewer}:`}>
          {note}
        </Notice>
      ))}
      {forkOf && (
        <Notice tone="info" title="This is a what-if fork, and not the case's result.">
          <a href={href(['deliberations', forkOf, 'what-if'], { fork: id })}>Compare it with the original</a>
        </Notice>
      )}
      {current && status === 'running' && workflow !== 'stay' && <DelayNotice id={id} />}
      <FailureNotice snapshot={snapshot} current={current} />
    </>
  );
}
