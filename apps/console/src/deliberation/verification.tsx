import type { VNode } from 'preact';
import type { VerifyReport } from '#platform';
import { formatCount } from '../format';
import { href } from '../router';
import { Facts, Notice } from '../ui/elements';
import { withoutCommands } from '../without-commands';

export function Verification({ report, fileName }: { report: VerifyReport; fileName?: string }): VNode {
  const { wording, derived, erased, archived, notCheckpointed, events, checkpoints, rerun, problems, notes } = report;
  return (
    <div class="stack tight" role="status">
      <Notice tone={wording.tone} title={`${wording.verdict}.`}>
        {wording.signed}
        {problems.length > 0 && (
          <ul>
            {problems.map(({ deliberationId, sequence, difference }, index) => (
              <li key={index}>
                {deliberationId && (
                  <a href={href(['deliberations', deliberationId, 'events'])}>{deliberationId.slice(0, 8)}</a>
                )}
                {sequence !== undefined && ` at event ${sequence}`}
                {deliberationId && ': '}
                {withoutCommands(difference)}
              </li>
            ))}
          </ul>
        )}
      </Notice>
      <p>
        {fileName !== undefined && <strong>{fileName}: </strong>}
        {wording.checked}
      </p>
      <Facts
        across
        facts={{
          Events: formatCount(events),
          'Deliberations derived again': formatCount(derived),
          'Deliberations erased': formatCount(erased),
          'Deliberations archived': archived > 0 && formatCount(archived),
          'Not yet signed': formatCount(notCheckpointed),
          Checkpoints: formatCount(checkpoints),
          'Model runs repeated': rerun > 0 && formatCount(rerun),
        }}
      />
      {notCheckpointed > 0 && (
        <p class="muted small">
          No signed checkpoint covers the newest events yet, so a rewrite of those would not show.
        </p>
      )}
      {notes.map((note) => (
        <p key={note} class="muted small">
          {withoutCommands(note)}
        </p>
      ))}
    </div>
  );
}
