import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import type { StayRow } from '#stay/rules';
import { useLive } from '../api/hooks';
import { plural } from '../format';
import { href, navigate, queryString, type Route, useKeptScroll } from '../router';
import { Field, Notice, useTitle } from '../ui/elements';
import { LiveHeading, NotLive, usePausable } from '../ui/live';
import { Await, Empty } from '../ui/states';
import { Board } from '../ward/board';
import { byName } from '../ward/groups';
import { isQuiet, useNow } from '../ward/signs';

const MOST_STAYS = 300;

interface StaysPage {
  readonly rows: readonly StayRow[];
  readonly nextCursor?: string;
}

export function WardPage({ query }: { query: Route['query'] }): VNode {
  useTitle('Ward board');
  const { ward, cursor } = query;
  const page = usePausable(useLive<StaysPage>(`stays${queryString({ ward, cursor, limit: MOST_STAYS })}`), query);
  useKeptScroll(page.data !== undefined);
  const now = useNow();
  const { rows = [], nextCursor } = page.data ?? {};
  return (
    <div class="stack">
      <LiveHeading title="Ward board" page={page} />
      <div class="row ends">
        <WardPicker chosen={ward} rows={rows} />
        <p role="status" class="choice">
          {rows.length > 0 && census(rows, now)}
        </p>
      </div>
      <NotLive loaded={page} />
      {(cursor ?? nextCursor) && (
        <Notice tone="info" title="Not every stay is on this page.">
          A page holds {MOST_STAYS}, the most urgent first. Choose a ward to see all of its beds.{' '}
          {cursor && <a href={href(['ward'], { ward })}>The most urgent</a>}{' '}
          {nextCursor && <a href={href(['ward'], { ward, cursor: nextCursor })}>The next page</a>}
        </Notice>
      )}
      <div class={page.loading ? 'stale' : undefined} aria-busy={page.loading}>
        <Await loaded={page}>
          {() => (rows.length > 0 ? <Board rows={rows} now={now} /> : <NoStays ward={ward} />)}
        </Await>
      </div>
    </div>
  );
}

function census(rows: readonly StayRow[], now: number): string {
  const counts = [
    [rows.filter(({ urgency }) => urgency === 'now').length, 'to see now'],
    [rows.filter(({ urgency }) => urgency === 'soon').length, 'to see soon'],
    [rows.filter((row) => isQuiet(row, now)).length, 'with a quiet feed'],
  ] as const;
  const told = counts.filter(([count]) => count > 0).map((each) => each.join(' '));
  return [plural(rows.length, 'open stay'), ...told].join(' · ');
}

/** It offers the wards seen so far, since a chosen ward's page names no other. */
function WardPicker({ chosen, rows }: { chosen: string | undefined; rows: readonly StayRow[] }): VNode {
  const wards = useRef(new Set<string>()).current;
  for (const ward of [chosen, ...rows.map((row) => row.ward)]) if (ward) wards.add(ward);
  return (
    <Field label="Ward">
      <select value={chosen ?? ''} onChange={({ currentTarget }) => navigate(['ward'], { ward: currentTarget.value })}>
        <option value="">All wards</option>
        {[...wards].sort(byName).map((ward) => (
          <option key={ward} value={ward}>
            {ward}
          </option>
        ))}
      </select>
    </Field>
  );
}

function NoStays({ ward }: { ward: string | undefined }): VNode {
  return ward ? (
    <Empty title="No stay is open in this ward">
      <a href={href(['ward'])}>Show all wards</a>
    </Empty>
  ) : (
    <Empty title="No stay is open">A stay appears here with the first message of its feed.</Empty>
  );
}
