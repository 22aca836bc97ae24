import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { RecordedEvent } from '#engine';
import { useEvents, useGet } from '../api/hooks';
import type { Snapshot } from '../api/types';
import { Archived } from '../deliberation/archived';
import { ForkTab } from '../deliberation/fork';
import { Heading } from '../deliberation/heading';
import { RecordTab, VerifyCard } from '../deliberation/record';
import { ReplayBar } from '../deliberation/replay-bar';
import { ReportCard } from '../deliberation/report';
import { ReviewCard } from '../deliberation/review';
import { Timeline } from '../deliberation/timeline';
import { formatTime } from '../format';
import { href, type Route, showAddress } from '../router';
import { Notice, useTitle } from '../ui/elements';
import { NotLive } from '../ui/live';
import { Await } from '../ui/states';
import { WorkflowView } from '../workflows';

const TABS = { overview: 'Overview', report: 'Report', events: 'Events', 'what-if': 'What if', record: 'Record' };
/** Their streams record facts, and reach no conclusion with which a clinician could agree. */
const UNREVIEWED = new Set(['stay', 'outcome', 'board-labels']);
/** A dragged slider asks the gateway only where it rests. */
const REST_MILLISECONDS = 60;

interface PageProps {
  readonly id: string;
  readonly tab: string | undefined;
  readonly query: Route['query'];
}

export function DeliberationPage(props: PageProps): VNode {
  useTitle('Deliberation');
  const events = useEvents(props.id);
  return (
    <div class="stack">
      <NotLive loaded={events} />
      <Await loaded={events}>
        {(all) =>
          all.at(-1)?.type === 'deliberation.erased' ? (
            <Erased id={props.id} events={all} />
          ) : all.at(-1)?.type === 'deliberation.archived' ? (
            <Archived id={props.id} archival={all.at(-1)!} />
          ) : (
            <Deliberation {...props} events={all} />
          )
        }
      </Await>
    </div>
  );
}

const untilOf = ({ until }: Route['query']): number | undefined =>
  Number(until) >= 1 ? Math.floor(Number(until)) : undefined;

function Deliberation({
  id,
  tab = 'overview',
  query,
  events,
}: PageProps & { events: readonly RecordedEvent[] }): VNode {
  // Undefined follows the newest event.
  const [until, setUntil] = useState(untilOf(query));
  useEffect(() => setUntil(untilOf(query)), [query]);
  const replays = tab === 'overview' || tab === 'report' || tab === 'events';
  const position = Math.min((replays ? until : undefined) ?? Infinity, events.length);
  const rested = useRested(position);
  const loaded = useGet<Snapshot>(`deliberations/${id}/replay?until=${rested}`);
  const restedUntil = useRested(until);
  useEffect(() => {
    if (replays) showAddress(['deliberations', id, tab], { until: restedUntil });
  }, [restedUntil]);

  return (
    <Await loaded={loaded}>
      {(snapshot) => {
        const tabs = Object.entries(TABS).filter(([name]) => snapshot.canFork || name !== 'what-if');
        const view = { snapshot, events: events.slice(0, snapshot.sequence), current: position === events.length };
        return (
          <>
            <Heading {...view} />
            <nav class="tabs subtabs" aria-label="Views">
              {tabs.map(([name, label]) => (
                <a
                  key={name}
                  href={href(['deliberations', id, name], { until })}
                  aria-current={name === tab ? 'page' : undefined}
                >
                  {label}
                </a>
              ))}
            </nav>
            {replays && (
              <ReplayBar
                events={events}
                position={position}
                onMove={(to) => setUntil(to < events.length ? to : undefined)}
              />
            )}
            <div
              class={snapshot.sequence === position ? 'stack' : 'stack stale'}
              aria-busy={snapshot.sequence !== position}
            >
              {tab === 'overview' && (
                <>
                  <WorkflowView {...view} />
                  {!UNREVIEWED.has(snapshot.workflow) && <ReviewCard {...view} />}
                </>
              )}
              {tab === 'report' && <ReportCard snapshot={snapshot} />}
              {tab === 'events' && <Timeline events={events.slice(0, position)} />}
              {tab === 'what-if' && snapshot.canFork && <ForkTab snapshot={snapshot} chosen={query.fork} />}
              {tab === 'record' && <RecordTab snapshot={snapshot} />}
            </div>
          </>
        );
      }}
    </Await>
  );
}

function Erased({ id, events }: { id: string; events: readonly RecordedEvent[] }): VNode {
  const erasure = events.at(-1)!;
  return (
    <>
      <h1>Erased deliberation</h1>
      <Notice tone="neutral" title={`Erased on ${formatTime(erasure.time)}.`}>
        The content is gone. The chain of events remains, and can still be verified.
      </Notice>
      <VerifyCard id={id} version={erasure.sequence} />
      {/* What this page had loaded before the erasure is not shown either. */}
      <Timeline events={events.map((event) => (event === erasure ? event : { ...event, data: null }))} />
    </>
  );
}

function useRested<Value>(value: Value): Value {
  const [rested, setRested] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setRested(value), REST_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [value]);
  return rested;
}
