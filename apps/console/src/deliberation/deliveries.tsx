import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { OwedDelivery } from '#event-log';
import { call } from '../api/client';
import { useAction, useGet } from '../api/hooks';
import { formatCount, formatTime, plural } from '../format';
import { href } from '../router';
import { Badge, Card } from '../ui/elements';
import { Await, Failed, NotYet } from '../ui/states';
import { withoutCommands } from '../without-commands';

const FIRST_SHOWN = 10;
/** The gateway lists no more. */
const MOST_LISTED = 1000;
const OUTLETS: Readonly<Record<string, string>> = { webhook: 'the webhook', fhir: 'the FHIR server' };
const KINDS = { critical: 'A critical value', result: 'The result', patient: 'A change of patient' };

/** It does not follow the gateway by itself, since each look is an entry in the access log. */
export function DeliveriesCard(): VNode {
  const loaded = useGet<{ rows: OwedDelivery[] }>('deliveries');
  const action = useAction<{ resent: number }>();
  const [all, setAll] = useState(false);
  const resend = (ids?: readonly string[]): void =>
    action.run(() => call<{ resent: number }>('deliveries/resend', { body: { ids } }).finally(loaded.reload));
  const { rows = [] } = loaded.data ?? {};
  return (
    <Card title="Deliveries" aside="What other systems have refused, or have yet to take">
      <Await loaded={loaded}>
        {() =>
          rows.length === 0 ? <NotYet>Nothing is waiting, and nothing was refused.</NotYet> : <p>{census(rows)}</p>
        }
      </Await>
      <div class="row">
        <button type="button" onClick={loaded.reload}>
          Look again
        </button>
        {rows.length > 1 && (
          <button type="button" onClick={() => resend()}>
            Send all again
          </button>
        )}
        <span class="muted" role="status">
          {action.answer && `${formatCount(action.answer.resent)} will be tried at once, with what is current then.`}
        </span>
      </div>
      <Failed error={action.error} />
      {rows.length > 0 && (
        <ul class="plain stack tight">
          {rows.slice(0, all ? undefined : FIRST_SHOWN).map((row) => (
            <Delivery key={row.id} row={row} onResend={() => resend([row.id])} />
          ))}
        </ul>
      )}
      {rows.length > FIRST_SHOWN && (
        <button type="button" class="link" aria-expanded={all} onClick={() => setAll(!all)}>
          {all ? 'Show fewer' : `Show all ${formatCount(rows.length)}`}
        </button>
      )}
    </Card>
  );
}

function census(rows: readonly OwedDelivery[]): string {
  const refused = rows.filter(({ state }) => state === 'refused').length;
  const more = rows.length < MOST_LISTED ? '' : ` Only the first ${formatCount(MOST_LISTED)} are counted and listed.`;
  return `${formatCount(refused)} refused, and ${formatCount(rows.length - refused)} waiting.${more}`;
}

function Delivery({ row, onResend }: { row: OwedDelivery; onResend(): void }): VNode {
  const { deliberationId, caseId, state, kind, outlet, since, attempts, cause } = row;
  const what = `${KINDS[kind]}, for ${OUTLETS[outlet] ?? outlet}`;
  return (
    <li class="inset">
      <div class="row">
        <a class="case-link" href={href(['deliberations', deliberationId])}>
          {caseId}
        </a>
        <Badge tone={state === 'refused' ? 'danger' : 'warn'}>{state}</Badge>
        <button type="button" class="push" aria-label={`Send again: ${caseId}. ${what}`} onClick={onResend}>
          Send again
        </button>
      </div>
      <p class="muted small">
        {what}. Owed since {formatTime(since)}, with {plural(attempts, 'attempt')}.
      </p>
      {cause && <p class="prose">Last attempt: {withoutCommands(cause)}</p>}
    </li>
  );
}
