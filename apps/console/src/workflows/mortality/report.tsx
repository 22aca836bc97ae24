import type { VNode } from 'preact';
import { findVariable } from '#ehr/catalogue';
import { plural, sentenceCase } from '../../format';
import { noteText } from '../../note-text';
import { Card } from '../../ui/elements';
import { NotYet } from '../../ui/states';
import { Citations, type CitingProps, CitingText } from './citations';
import { Remarks } from './panel';
import { isInsufficient, type ServedState } from './state';

const labels = (names: readonly string[]): string => names.map((name) => findVariable(name)?.label ?? name).join(', ');

/** The rules' leader reports nothing but the votes, which the panel's card has already, so only its verdict is told. */
function leadersText(state: ServedState): string | undefined {
  const { residuals, report, panel } = state;
  const last = residuals.at(-1);
  if (panel !== 'rules') return last?.report ?? report?.text;
  if (isInsufficient(state)) return 'It gives no verdict on insufficient data.';
  if (!last || !report?.verdict || report.verdict === last.verdict) return last?.report.split(/(?<=\.) /)[0];
  return `${sentenceCase(report.verdict)} risk: a critical value rules out the lowest band, which the votes gave.`;
}

export function ReportCard({ state, warnings, onCite }: CitingProps & { warnings: readonly string[] }): VNode {
  const { residuals, report, evidence, opinions } = state;
  const text = leadersText(state);
  const cited = new Set(opinions.flatMap(({ citations }) => citations));
  const sources = [...new Set(state.retrievals.flatMap(({ passages }) => passages.map(({ id }) => id)))].filter((id) =>
    cited.has(id),
  );
  return (
    <Card title="The panel's report" aside={text !== undefined && !report && "The leader's draft"}>
      {text === undefined ? (
        <NotYet>The leader has not reported yet.</NotYet>
      ) : (
        <CitingText text={text} state={state} onCite={onCite} />
      )}
      <Remarks
        doubt={residuals.findLast(({ doubt }) => doubt)?.doubt}
        check={[...new Set(residuals.flatMap(({ check }) => check ?? []))].join('; ')}
      />
      {state.panel !== 'rules' && (evidence?.bedside?.critical.length ?? 0) > 0 && (
        <p class="warn inked">The critical values at the top of this page stand, whatever the panel says.</p>
      )}
      {sources.length > 0 && (
        <div class="stack tight">
          <h3>Sources that the panel cited</h3>
          <Citations ids={sources} state={state} onCite={onCite} />
        </div>
      )}
      {evidence && !evidence.bedside && (
        <details>
          <summary>What the models cannot see</summary>
          <ul>
            <li>Diagnoses and history, drugs, dialysis, notes, imaging, and limits of treatment.</li>
            {evidence.verbalUntestable && <li>The verbal part of the coma scale: the patient is intubated.</li>}
            {evidence.missing.length > 0 && <li>Never measured in this stay: {labels(evidence.missing)}.</li>}
            {evidence.ignored.length > 0 && <li>Measured, but not read by the experts: {labels(evidence.ignored)}.</li>}
          </ul>
        </details>
      )}
      {warnings.length > 0 && (
        <details open>
          <summary class="warn inked">{plural(warnings.length, 'warning')}</summary>
          <ul>
            {warnings.map((warning) => (
              <li key={warning}>{noteText(warning)}</li>
            ))}
          </ul>
        </details>
      )}
    </Card>
  );
}
