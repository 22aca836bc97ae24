import type { VNode } from 'preact';
import type { Section } from '#evaluation/pure';
import type { ShownEvaluation } from '#outcome/host/evaluation-tables';
import { useGet } from '../api/hooks';
import { CalibrationChart } from '../charts/calibration';
import { formatCount } from '../format';
import { navigate, queryString, type Route } from '../router';
import { Card, Facts, Field, Form, Notice, Table, useTitle } from '../ui/elements';
import { Await, Empty, Failed } from '../ui/states';

export function OutcomesPage({ query }: { query: Route['query'] }): VNode {
  useTitle('Outcomes');
  const { since, until, ward } = query;
  const period = { since: since && `${since}T00:00:00Z`, until: until && `${until}T23:59:59.999Z` };
  const loaded = useGet<ShownEvaluation>(`outcomes/evaluation${queryString({ ...period, ward })}`);
  return (
    <div class="stack">
      <h1>Outcomes</h1>
      <p class="muted">How the risks that were served here compare with who died in hospital.</p>
      <Form key={queryString(query)} layout="row ends" onSubmit={(fields) => navigate(['outcomes'], fields)}>
        <Field label="Served from">
          <input type="date" name="since" defaultValue={since} />
        </Field>
        <Field label="Served until">
          <input type="date" name="until" defaultValue={until} />
        </Field>
        <Field label="Ward">
          <input name="ward" defaultValue={ward} />
        </Field>
        <button type="submit">Show</button>
      </Form>
      {loaded.data && <Failed error={loaded.error} />}
      <div class={loaded.loading ? 'stack stale' : 'stack'} aria-busy={loaded.loading}>
        <Await loaded={loaded}>{(evaluation) => <Evaluation {...evaluation} />}</Await>
      </div>
    </div>
  );
}

/** JSON has null for a figure that is not defined. */
function ranged({ value, low, high }: Readonly<Record<'value' | 'low' | 'high', number | null>>): string {
  if (value === null) return 'not defined yet';
  return `${value.toFixed(2)}${low === null || high === null ? '' : ` (${low.toFixed(2)} to ${high.toFixed(2)})`}`;
}

function verdictOn({ low, high }: { low: number; high: number }): string {
  if (low > 1) return 'More patients died than the risks foretold.';
  return high < 1 ? 'Fewer patients died than the risks foretold.' : 'The gap between the two may be chance.';
}

function Evaluation(evaluation: ShownEvaluation): VNode {
  const { cases, deaths, meanRisk, overall, counts, warnings, sections, method, calibrationCurve } = evaluation;
  const tables = sections.map((section) => <SectionCard key={section.title} {...section} />);
  if (cases === 0) {
    return (
      <>
        <Empty title="No stay can be scored yet">
          A stay is scored once it has a risk and an outcome. Outcomes come with the feed's discharges, or from your
          data team.
        </Empty>
        {tables}
      </>
    );
  }
  const { observedOverExpected, slope } = overall.calibration;
  return (
    <>
      {warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          {warning}
        </Notice>
      ))}
      <div class="columns even">
        <Card title="Observed and expected" aside="95% intervals">
          <p>
            Of {formatCount(cases)} stays, <strong>{formatCount(deaths)}</strong> ended in death, where the risks
            expected <strong>{(meanRisk * cases).toFixed(1)}</strong>. {verdictOn(observedOverExpected)}
          </p>
          <Facts
            facts={{
              'Observed over expected': ranged(observedOverExpected),
              'Calibration slope': ranged(slope),
              AUROC: ranged(overall.metrics.auroc),
              'No outcome yet': formatCount(counts.pending),
            }}
          />
        </Card>
        <Card title="Calibration" aside="A larger dot holds more stays">
          <CalibrationChart bins={calibrationCurve} />
        </Card>
      </div>
      {tables}
      <p class="muted small">{method}</p>
    </>
  );
}

function SectionCard({ title, notes, rows: [[corner = '', ...head] = [], ...rows] }: Section): VNode {
  return (
    <Card title={title}>
      {notes.length > 0 && <p class="muted small">{notes.join(' ')}</p>}
      <Table label={`${title}, as a table`} head={[corner || 'Group', ...head]}>
        {rows.map(([name, ...cells]) => (
          <tr key={name}>
            <th scope="row">{name}</th>
            {cells.map((cell, column) => (
              <td key={column} class="nowrap">
                {cell}
              </td>
            ))}
          </tr>
        ))}
      </Table>
    </Card>
  );
}
