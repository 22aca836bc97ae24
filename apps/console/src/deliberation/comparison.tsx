import type { VNode } from 'preact';
import type { Diff, Result } from '#platform';
import { useGet } from '../api/hooks';
import { formatRisk, plural, sentenceCase } from '../format';
import { href } from '../router';
import { Card, Notice, Table } from '../ui/elements';
import { Await, NotYet } from '../ui/states';
import { withoutCommands } from '../without-commands';

const MOST_UNFOLDED = 12;
/** Shown first, and even where they are the same. */
const KEY_FIELDS = ['risk', 'riskBand', 'panelVerdict', 'departments', 'diagnosis', 'answer', 'rounds', 'status'];
const RISK_FIELDS = /^(risk|expertsRisk|experts)$/;
const BAND_FIELDS = /^(riskBand|panelVerdict)$/;

function show(value: unknown, isRisk = false): string {
  if (value === undefined || value === null) return '—';
  if (typeof value === 'number') return isRisk ? formatRisk(value) : String(Number(value.toFixed(4)));
  if (typeof value !== 'object') return withoutCommands(String(value));
  if (Array.isArray(value))
    return (
      value
        .map((item) => show(item, isRisk))
        .join(value.every((item) => typeof item === 'string' && item.length < 30) ? ', ' : '\n') || '—'
    );
  if ('variable' in value && 'hour' in value && 'value' in value)
    return `${show(value.variable)} ${show(value.value)} at hour ${show(value.hour)}`;
  return Object.entries(value)
    .map(([name, inner]) => `${name} ${show(inner, isRisk)}`)
    .join(', ');
}

function Row({
  name,
  before,
  after,
  changed,
}: {
  name: string;
  before: string;
  after: string;
  changed: boolean;
}): VNode {
  return (
    <tr class={changed ? 'changed' : undefined}>
      <th scope="row">
        {name}
        {changed && <span class="unseen"> (changed)</span>}
      </th>
      <td>{before}</td>
      <td>{after}</td>
    </tr>
  );
}

function cell(result: Result, name: string): string {
  const isWithheld = result.reliability === 'insufficient' && (RISK_FIELDS.test(name) || BAND_FIELDS.test(name));
  return isWithheld ? 'insufficient data' : show(result[name], RISK_FIELDS.test(name));
}

/** A field counts as changed only where the reader can see the change. */
function Results({ diff, fork }: { diff: Diff; fork: string }): VNode {
  const differing = diff.result.map(({ path }) => path.split(/[.[]/)[0]!);
  const changed = new Set(differing.filter((name) => cell(diff.before, name) !== cell(diff.after, name)));
  const fields = new Set([...KEY_FIELDS.filter((name) => name in diff.before || name in diff.after), ...changed]);
  return (
    <Card
      title={changed.size === 0 ? 'The result is the same' : 'What came of it'}
      aside={<a href={href(['deliberations', fork])}>Open the fork</a>}
    >
      <Table label="Results side by side" head={['Result', 'Original', 'Fork']}>
        {[...fields].map((name) => (
          <Row
            key={name}
            name={sentenceCase(name)}
            before={cell(diff.before, name)}
            after={cell(diff.after, name)}
            changed={changed.has(name)}
          />
        ))}
      </Table>
    </Card>
  );
}

function Causes({ diff: { pinned, input, steps } }: { diff: Diff }): VNode {
  const causes = [...pinned, ...input];
  return (
    <Card
      title="What was changed"
      aside={`${plural(steps.same.length, 'request')} unchanged, ${steps.changed.length} new`}
    >
      {causes.length === 0 ? (
        <NotYet>Nothing: the same input and settings.</NotYet>
      ) : (
        <details open={causes.length <= MOST_UNFOLDED}>
          <summary>{plural(causes.length, 'value')}</summary>
          <Table label="Changes" head={['Input or setting', 'Original', 'Fork']}>
            {causes.map(({ path, before, after }, index) => (
              <Row key={index} name={path} before={show(before)} after={show(after)} changed />
            ))}
          </Table>
        </details>
      )}
    </Card>
  );
}

export function Comparison({
  original,
  fork,
  version,
}: {
  original: string;
  fork: string;
  version: number | undefined;
}): VNode {
  const loaded = useGet<Diff>(`deliberations/${original}/diff/${encodeURIComponent(fork)}`, version);
  return (
    <Await loaded={loaded}>
      {(diff) => (
        <div class="stack differences">
          {diff.after.error && (
            <Notice tone="danger" title="The fork failed:">
              {withoutCommands(diff.after.error)}
            </Notice>
          )}
          <Results diff={diff} fork={fork} />
          <Causes diff={diff} />
        </div>
      )}
    </Await>
  );
}
