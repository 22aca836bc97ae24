import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { AccessQuery, AccessRow } from '#platform';
import { useGet } from '../api/hooks';
import { formatTime, plural } from '../format';
import { href, queryString } from '../router';
import { Badge, Card, Field, Form, Table } from '../ui/elements';
import { Await, NotYet } from '../ui/states';

const PAGE_SIZE = 20;

/** Of one deliberation and its forks, or of all, by patient and by person. */
export function AccessLogCard({ deliberationId }: { deliberationId?: string }): VNode {
  const [filter, setFilter] = useState<AccessQuery>({});
  return (
    <Card title="Access log" aside="Who read, listed, exported or changed what">
      {!deliberationId && (
        <Form
          layout="row ends"
          onSubmit={({ patientId, actor }) =>
            setFilter({ patientId: patientId || undefined, actor: actor || undefined })
          }
        >
          <Field label="Who has seen this patient" grow>
            <input name="patientId" maxLength={256} autocomplete="off" />
          </Field>
          <Field label="What this person has seen" grow>
            <input name="actor" placeholder="A key's name, sso:NAME or cli:USER" maxLength={256} autocomplete="off" />
          </Field>
          <button>Show</button>
        </Form>
      )}
      {/* Another filter starts afresh, so that one patient's entries never stand under another's name. */}
      <Entries key={JSON.stringify([filter, deliberationId])} filter={{ ...filter, deliberationId }} />
    </Card>
  );
}

function Entries({ filter }: { filter: AccessQuery }): VNode {
  const [cursor, setCursor] = useState<string>();
  const page = useGet<{ rows: AccessRow[]; nextCursor?: string }>(
    `accesses${queryString({ ...filter, cursor, limit: PAGE_SIZE })}`,
  );
  return (
    <>
      <Await loaded={page}>
        {({ rows }) =>
          rows.length === 0 ? (
            <NotYet>{filter.patientId || filter.actor ? 'No entry matches.' : 'Nothing has been read yet.'}</NotYet>
          ) : (
            <Table label="Accesses" head={['When', 'Who', 'What', 'Of']}>
              {rows.map((row, index) => (
                <tr key={index} class="wrapping">
                  <td class="muted nowrap">{formatTime(row.time)}</td>
                  <td>{row.actor}</td>
                  <td>
                    {row.action} {row.refused && <Badge tone="warn">{row.refused}</Badge>}
                  </td>
                  <td class="own-line">
                    {row.listed && row.listed.length > 1 ? (
                      <details>
                        <summary>{plural(row.listed.length, 'deliberation')}</summary>
                        {row.listed.map((shown) => (
                          <Subject key={shown.deliberationId} {...shown} />
                        ))}
                      </details>
                    ) : (
                      <Subject {...(row.listed?.[0] ?? row)} />
                    )}
                  </td>
                </tr>
              ))}
            </Table>
          )
        }
      </Await>
      <div class="row">
        <button type="button" onClick={() => (cursor ? setCursor(undefined) : page.reload())}>
          Newest
        </button>
        <button type="button" disabled={!page.data?.nextCursor} onClick={() => setCursor(page.data?.nextCursor)}>
          Older
        </button>
      </div>
    </>
  );
}

function Subject({
  deliberationId,
  caseId,
  patientId,
}: Pick<AccessRow, 'deliberationId' | 'caseId' | 'patientId'>): VNode | null {
  if (!deliberationId) return null;
  return (
    <div>
      <a href={href(['deliberations', deliberationId])}>{deliberationId.slice(0, 8)}</a>{' '}
      {caseId === undefined ? <span class="muted">erased</span> : `case ${caseId}`}
      {patientId !== undefined && `, patient ${patientId}`}
    </div>
  );
}
