import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { ListSort } from '#event-log';
import type { ListRow } from '#platform';
import { useGet } from '../api/hooks';
import { sentenceCase } from '../format';
import { navigate, type Query, type Route } from '../router';
import { Field, Form, type Tone } from '../ui/elements';

/** Where a list's colours change. They match the shipped bundle; a deliberation's own page shows the bands that it pinned. */
const RAISED = 0.1;
const HIGH = 0.3;

const RISKS = new Map<string, { label: string; filter: Query }>([
  ['under-10', { label: 'Under 10%', filter: { maxRisk: RAISED } }],
  ['10', { label: '10% or more', filter: { minRisk: RAISED } }],
  ['30', { label: '30% or more', filter: { minRisk: HIGH } }],
  ['50', { label: '50% or more', filter: { minRisk: 0.5 } }],
]);
/** The first is the default. */
const SORTS: Readonly<Record<ListSort, string>> = {
  newest: 'Newest first',
  oldest: 'Oldest first',
  highestRisk: 'Highest risk first',
  lowestRisk: 'Lowest risk first',
};
const STATUSES = ['running', 'waiting', 'completed', 'failed', 'erased'];
/** What the list leaves out unless asked. */
const LEFT_OUT = { superseded: 'Superseded', includeForks: 'Forks', includeEvaluations: 'Evaluations' };

export function riskTone(risk: number): Tone {
  if (risk >= HIGH) return 'danger';
  return risk >= RAISED ? 'warn' : 'good';
}

export function apiFilter({ risk = '', superseded, ...rest }: Route['query']): Query {
  return { ...rest, current: superseded ? undefined : true, ...RISKS.get(risk)?.filter };
}

export function ListFilters({ filters, rows }: { filters: Route['query']; rows: readonly ListRow[] }): VNode {
  const workflows = useGet<{ workflows: { name: string }[] }>('workflows').data?.workflows ?? [];
  // Departments are settings, so the suggestions are those seen so far, and any other can be typed.
  const departments = useRef(new Set<string>()).current;
  for (const department of rows.flatMap((row) => row.departments ?? [])) departments.add(department);

  const apply = ({ currentTarget }: { currentTarget: HTMLInputElement | HTMLSelectElement }): void =>
    currentTarget.form?.requestSubmit();
  const select = (name: string, options: readonly (readonly [string, string])[], unset = 'Any'): VNode => (
    <select name={name} aria-label={sentenceCase(name)} value={filters[name] ?? ''} onChange={apply}>
      <option value="">{unset}</option>
      {options.map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
  const text = (name: string, list?: string): VNode => (
    <TextFilter name={name} list={list} applied={filters[name] ?? ''} onChange={apply} />
  );
  return (
    <Form layout="row ends" onSubmit={(fields) => navigate(['deliberations'], fields)}>
      <Field label="Case id" grow>
        {text('caseId')}
      </Field>
      <Field label="Patient id" grow>
        {text('patientId')}
      </Field>
      <Field label="Risk">
        {select(
          'risk',
          [...RISKS].map(([value, { label }]) => [value, label]),
        )}
      </Field>
      <Field label="Dissent">
        {select('dissent', [
          ['true', 'With dissent'],
          ['false', 'Unanimous'],
        ])}
      </Field>
      <Field label="Status">
        {select(
          'status',
          STATUSES.map((status) => [status, sentenceCase(status)]),
        )}
      </Field>
      <Field label="Workflow">
        {select(
          'workflow',
          workflows.map(({ name }) => [name, sentenceCase(name.replaceAll('-', ' '))]),
        )}
      </Field>
      <Field label="Department">{text('department', 'departments')}</Field>
      <datalist id="departments">
        {[...departments].sort().map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <Field label="Sort">{select('sort', Object.entries(SORTS).slice(1), SORTS.newest)}</Field>
      {Object.entries(LEFT_OUT).map(([name, label]) => (
        <label class="choice" key={name}>
          <input type="checkbox" name={name} value="true" checked={filters[name] === 'true'} onChange={apply} />
          {label}
        </label>
      ))}
      <button class="unseen" tabIndex={-1}>
        Apply filters
      </button>
    </Form>
  );
}

interface TextFilterProps {
  readonly name: string;
  readonly list?: string;
  readonly applied: string;
  onChange(event: { currentTarget: HTMLInputElement }): void;
}

/** Keeps what is being typed while the live list redraws around it. */
function TextFilter({ name, list, applied, onChange }: TextFilterProps): VNode {
  const [typed, setTyped] = useState(applied);
  useEffect(() => setTyped(applied), [applied]);
  return (
    <input
      name={name}
      list={list}
      size={14}
      autocomplete="off"
      value={typed}
      onInput={({ currentTarget }) => setTyped(currentTarget.value)}
      onChange={onChange}
    />
  );
}
