import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ErasureReport, ErasureTarget, Hold } from '#platform';
import { call } from '../api/client';
import { useAction, useGet } from '../api/hooks';
import { formatTime, plural } from '../format';
import { queryString } from '../router';
import { ConfirmButton } from '../ui/confirm';
import { Card, Dialog, Field, Form, Notice } from '../ui/elements';
import { Await, Failed } from '../ui/states';
import { withoutCommands } from '../without-commands';

/** It goes by the deliberation, since another patient may have the same case id. */
export function CustodyCard({ deliberationId }: { deliberationId: string }): VNode {
  const holds = useGet<{ holds: Hold[] }>(`holds${queryString({ deliberationId })}`);
  const [plan, setPlan] = useState<ErasureReport>();
  const action = useAction();
  const changeHold = (method: string, target: ErasureTarget, body?: object): void =>
    action.run(() => call(`holds${queryString({ ...target })}`, { method, body }).then(holds.reload));
  const planErasure = (): void =>
    action.run(() => call<ErasureReport>('erasures', { body: { deliberationId } }).then(setPlan));
  return (
    <Card title="Legal hold and erasure">
      <Await loaded={holds}>
        {({ holds: [hold] }) =>
          hold ? (
            <>
              <Notice
                tone="warn"
                title={
                  hold.caseId === undefined
                    ? "All of this patient's cases are under a legal hold."
                    : 'Under a legal hold.'
                }
              >
                Placed by {hold.placedBy} on {formatTime(hold.placedAt)}. {hold.reason}
              </Notice>
              <div>
                <ConfirmButton
                  label="Release the hold"
                  onConfirm={() => changeHold('DELETE', { caseId: hold.caseId, patientId: hold.patientId })}
                >
                  The records that it covers can then be erased.
                </ConfirmButton>
              </div>
            </>
          ) : (
            <Form
              layout="row ends"
              onSubmit={({ reason }) => changeHold('PUT', { deliberationId }, { reason: reason || undefined })}
            >
              <Field label="Reason for a hold" grow>
                <input name="reason" maxLength={1000} autocomplete="off" />
              </Field>
              <button>Place a hold</button>
              <button type="button" class="destructive" onClick={planErasure}>
                Erase this case…
              </button>
            </Form>
          )
        }
      </Await>
      <Failed error={action.error} />
      {plan && <EraseDialog deliberationId={deliberationId} plan={plan} onClose={() => setPlan(undefined)} />}
    </Card>
  );
}

interface EraseDialogProps {
  readonly deliberationId: string;
  readonly plan: ErasureReport;
  onClose(): void;
}

function EraseDialog({ deliberationId, plan, onClose }: EraseDialogProps): VNode {
  const action = useAction();
  return (
    <Dialog title={`Erase case ${plan.caseIds.join(', ')}?`} onClose={onClose}>
      <p>
        {plan.patient ? (
          <>
            These records are of the patient known as <strong>{plan.patient.identifiers.join(', ')}</strong>.
          </>
        ) : (
          'These records name no patient.'
        )}
      </p>
      <p>
        This removes the content of {plural(plan.deliberationIds.length, 'deliberation')}, forks included, for good. It
        cannot reach:
      </p>
      <ul>
        {plan.beyondReach.map((place) => (
          <li key={place}>{withoutCommands(place)}</li>
        ))}
      </ul>
      <Form onSubmit={() => action.run(() => call('erasures', { body: { deliberationId, confirm: true } }))}>
        <label class="choice">
          <input type="checkbox" required /> I understand that this cannot be undone
        </label>
        <Failed error={action.error} />
        <div>
          <button class="destructive" disabled={action.busy}>
            Erase for good
          </button>
        </div>
      </Form>
    </Dialog>
  );
}
