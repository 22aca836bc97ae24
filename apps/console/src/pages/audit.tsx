import type { VNode } from 'preact';
import type { Hold, VerifyReport } from '#platform';
import { call } from '../api/client';
import { useAction, useGet } from '../api/hooks';
import { useMay } from '../api/session';
import { AccessLogCard } from '../deliberation/access-log';
import { DeliveriesCard } from '../deliberation/deliveries';
import { Verification } from '../deliberation/verification';
import { formatTime } from '../format';
import { href } from '../router';
import { Card, Field, Table, useTitle } from '../ui/elements';
import { Await, Failed, Loading, NotYet } from '../ui/states';

export function AuditPage(): VNode {
  useTitle('Audit');
  if (!useMay('admin'))
    return (
      <div class="stack">
        <h1>Check a signed export</h1>
        <ProofCard />
      </div>
    );
  return (
    <div class="stack">
      <h1>Audit</h1>
      <div class="columns even">
        <div class="stack">
          <ProofCard />
          <DeliveriesCard />
          <HoldsCard />
        </div>
        <AccessLogCard />
      </div>
    </div>
  );
}

function ProofCard(): VNode {
  const mayVerifyLog = useMay('admin');
  const action = useAction<{ report: VerifyReport; fileName?: string }>();
  const verify = (path: string, file?: File): void =>
    action.run(async () => ({ report: await call<VerifyReport>(path, { body: file }), fileName: file?.name }));
  return (
    <Card title="Proof" aside="Calls no language model">
      <div class="row ends">
        {mayVerifyLog && (
          <>
            <button type="button" class="primary" disabled={action.busy} onClick={() => verify('verify')}>
              Verify the whole log
            </button>
            <button type="button" disabled={action.busy} onClick={() => verify('verify?incremental=true')}>
              Only what is new
            </button>
          </>
        )}
        <Field label={mayVerifyLog ? 'Or verify a signed export' : 'Verify a signed export'} grow>
          <input
            type="file"
            accept=".json"
            disabled={action.busy}
            onChange={({ currentTarget }) => {
              const [file] = currentTarget.files ?? [];
              if (file) verify('verify', file);
              // Otherwise choosing the same file again would do nothing, and its name would stand beside later results.
              currentTarget.value = '';
            }}
          />
        </Field>
      </div>
      {action.busy && <Loading label="Verifying…" />}
      <Failed error={action.error} />
      {action.answer && <Verification {...action.answer} />}
    </Card>
  );
}

function HoldsCard(): VNode {
  const loaded = useGet<{ holds: Hold[] }>('holds');
  return (
    <Card title="Legal holds">
      <Await loaded={loaded}>
        {({ holds }) =>
          holds.length === 0 ? (
            <NotYet>No case is under a hold. Holds are placed on a deliberation's Record tab.</NotYet>
          ) : (
            <Table label="Holds" head={['Case', 'Placed', 'By', 'Reason']}>
              {holds.map(({ caseId, patientId, placedAt, placedBy, reason }) => (
                <tr key={`${caseId} ${patientId}`} class="wrapping">
                  <td>
                    <a class="case-link" href={href(['deliberations'], { caseId, patientId })}>
                      {caseId ?? 'All cases'}
                      {patientId && ` of patient ${patientId}`}
                    </a>
                  </td>
                  <td class="muted">{formatTime(placedAt)}</td>
                  <td>{placedBy}</td>
                  <td class="own-line">{reason}</td>
                </tr>
              ))}
            </Table>
          )
        }
      </Await>
    </Card>
  );
}
