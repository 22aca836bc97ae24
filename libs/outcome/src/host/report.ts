import { ReportBuilder, type DeliberationView, type Report } from '#platform';
import { wordFor, type OutcomeState, type Statement } from '../rules';

const SOURCES: Readonly<Record<Statement['basis'], string>> = {
  stated: 'as stated',
  disposition: 'by the discharge disposition',
  indicator: 'by the death indicator',
};

const iso = (time: number): string => new Date(time).toISOString();

export function resultOf({ outcome, reports }: OutcomeState): Record<string, unknown> {
  const { died, basis, at } = outcome ?? {};
  return { died, basis, at: at === undefined ? undefined : iso(at), reports: reports.length };
}

export function outcomeReport(view: DeliberationView<OutcomeState>): Report {
  const { caseId, outcome, reports } = view.state;
  const out = new ReportBuilder(`Outcome of case ${caseId}: ${wordFor(outcome?.died)}`, view);
  out.section('What was reported:');
  for (const { died, basis, at, by, receivedAt } of reports) {
    const when = at === undefined ? '' : ` on ${iso(at)}`;
    out.text(`${wordFor(died)}${when}, ${SOURCES[basis]}${by ? ` by ${by}` : ''}`, { label: iso(receivedAt) });
  }
  return out.end();
}
