import type { VNode } from 'preact';
import type { ListPage as Page, ListRow } from '#platform';
import { useGet, useLive, usePolled } from '../api/hooks';
import { useMay } from '../api/session';
import { formatCount, formatRisk, formatTime, plural, sentenceCase } from '../format';
import { href, queryString, type Query, type Route, useKeptScroll } from '../router';
import { Badge, StatusBadge, Table, useTitle } from '../ui/elements';
import { LiveHeading, NotLive, usePausable } from '../ui/live';
import { Await, Empty, Loading } from '../ui/states';
import { apiFilter, ListFilters, riskTone } from './list-filters';

const PAGE_SIZE = 50;
/** A count reads every row that fits, so it is asked for less often than the page, and does not hold it up. */
const COUNT_EVERY_MILLISECONDS = 30_000;

export function ListPage({ query }: { query: Route['query'] }): VNode {
  useTitle('Deliberations');
  // A cursor leads only onwards, so `before` holds those of the pages between this one and the first.
  const { cursor, before, ...filters } = query;
  const { sort, ...filter } = apiFilter(filters);
  const asked = { ...filter, sort, cursor, limit: PAGE_SIZE };
  const page = usePausable(useLive<Page>(`deliberations${queryString(asked)}`), query);
  useKeptScroll(page.data !== undefined);
  const cursors = cursor ? [...(before?.split('~') ?? []), cursor] : [];
  const pageAt = (trail: readonly string[]): string =>
    href(['deliberations'], { ...filters, cursor: trail.at(-1), before: trail.slice(0, -1).join('~') });
  const { rows: shown = [], nextCursor } = page.data ?? {};
  return (
    <div class="stack">
      <LiveHeading title="Deliberations" page={page} />
      <ListFilters filters={filters} rows={shown} />
      <NotLive loaded={page} />
      <Extent
        key={queryString(filter)}
        filter={filter}
        skipped={cursors.length * PAGE_SIZE}
        page={page.loading ? undefined : page.data}
      />
      <div class={page.loading ? 'card flush stale' : 'card flush'} aria-busy={page.loading}>
        <Await loaded={page}>{({ rows }) => (rows.length > 0 ? <Rows rows={rows} /> : <NoRows query={query} />)}</Await>
      </div>
      <nav class="row" aria-label="Pages">
        {cursors.length > 1 && <a href={pageAt([])}>First page</a>}
        {cursor && <a href={pageAt(cursors.slice(0, -1))}>← Previous</a>}
        {nextCursor && (
          <a class="push" href={page.loading ? undefined : pageAt([...cursors, nextCursor])}>
            Next →
          </a>
        )}
      </nav>
    </div>
  );
}

/** Which rows these are, and of how many. A list of one page needs no count. */
function Extent({ filter, skipped, page }: { filter: Query; skipped: number; page: Page | undefined }): VNode {
  const hasPages = skipped > 0 || page?.nextCursor !== undefined;
  const path = hasPages ? `counts/deliberations${queryString(filter)}` : undefined;
  const total = usePolled<{ total: number }>(path, COUNT_EVERY_MILLISECONDS).data?.total;
  const last = skipped + (page?.rows.length ?? 0);
  // The count may be some seconds older than the page.
  const ofAll = total === undefined ? '' : ` of ${formatCount(Math.max(total, last))}`;
  const text = hasPages
    ? `Rows ${formatCount(skipped + 1)} to ${formatCount(last)}${ofAll}`
    : plural(last, 'deliberation');
  return <p class="muted extent">{last > skipped && text}</p>;
}

/** A case or a patient that has no deliberation yet may have a live stay, which the list leaves out unless asked. */
function NoRows({ query }: { query: Route['query'] }): VNode {
  const { sort, ...filters } = query;
  const { caseId, patientId, ...others } = filters;
  const namesSomeone = (caseId ?? patientId) !== undefined && Object.keys(others).length === 0;
  const stays = useGet<Page>(
    namesSomeone ? `deliberations${queryString({ caseId, patientId, workflow: 'stay' })}` : undefined,
  );
  const maySubmit = useMay('submit');
  if (stays.loading) return <Loading />;
  if (namesSomeone && stays.data?.rows.length) return <Rows rows={stays.data.rows} />;
  return Object.keys(filters).length > 0 ? (
    <Empty title="No deliberation matches">
      <a href={href(['deliberations'])}>Clear the filters</a>
    </Empty>
  ) : (
    <Empty title="No deliberations yet">
      New cases appear here at once. {maySubmit && <a href={href(['submit'])}>Submit a file</a>}
    </Empty>
  );
}

function Rows({ rows }: { rows: readonly ListRow[] }): VNode {
  return (
    <Table
      label="Deliberations"
      head={['Case', 'Risk', 'Conclusion', 'Departments', 'Workflow', 'Tokens', 'Status', 'Opened']}
    >
      {rows.map((row) => (
        <tr key={row.deliberationId} class="wrapping">
          <th scope="row">
            <a class="case-link" href={href(['deliberations', row.deliberationId])}>
              {row.caseId ?? '(erased)'}
            </a>{' '}
            {row.purpose !== 'served' && <Badge tone="info">{row.purpose}</Badge>}
            {row.supersededBy && <Badge tone="warn">{row.withdrawn ? 'withdrawn' : 'superseded'}</Badge>}
          </th>
          <td>
            {row.risk !== undefined && (
              <span class={`meter ${riskTone(row.risk)}`}>
                <span class="number inked">{formatRisk(row.risk)}</span>
                <span class="track">
                  <i style={{ width: `${row.risk * 100}%` }} />
                </span>
              </span>
            )}
          </td>
          <td class="own-line">
            {row.headline && sentenceCase(row.headline)} {row.dissent && <Badge tone="warn">dissent</Badge>}{' '}
            {row.review && <Badge tone="accent">{row.review === 'agree' ? 'agreed' : 'overridden'}</Badge>}
          </td>
          <td class="muted detail">{row.departments?.join(', ')}</td>
          <td class="muted">
            {row.workflow}
            {row.panel && ` · ${row.panel}`}
          </td>
          <td class="muted detail">{formatCount(row.tokens.prompt + row.tokens.completion)}</td>
          <td>
            <StatusBadge status={row.status} />
          </td>
          <td class="muted nowrap">{formatTime(row.openedAt)}</td>
        </tr>
      ))}
    </Table>
  );
}
