import { printable } from '#engine';
import type { Prediction } from '#mortality/rules';
import type { Moment, DeliberatingHost, Result } from '#platform';
import type { Format } from './flags';
import { oneLine, percent, print, printJson } from './output';
import { reportText } from './report-text';

export interface ResultPrinter {
  print(result: Result): Promise<void>;
}

export interface PrinterOptions {
  readonly format: Format;
  /** A table shows each whole report, in place of a line each. */
  readonly reports?: boolean;
  readonly moment?: Moment;
}

const COLUMNS = { case: 16, risk: 7, verdict: 9, rounds: 6, deliberation: 12, departments: 36, attention: 0 };

/** Writes results one by one, so that a long run shows each as it comes. */
export async function resultPrinter(
  host: DeliberatingHost,
  { format, reports, moment }: PrinterOptions,
): Promise<ResultPrinter> {
  const printWith = (write: (result: Result) => void): ResultPrinter => ({
    print: (result) => Promise.resolve(write(result)),
  });
  if (format === 'jsonl') return printWith(printJson);
  if (format === 'table' && reports) return { print: (result) => printReport(host, result, moment) };
  if (format === 'table') {
    print(row(Object.keys(COLUMNS).map((name) => name.toUpperCase())));
    return printWith((result) => print(row(cellsOf(result))));
  }

  if (format === 'csv') {
    const { RESULT_CSV_HEADER, resultCsvLine } = await import('#ehr');
    print(RESULT_CSV_HEADER);
    return printWith((result) => print(resultCsvLine(result)));
  }
  const { fhirBundleOf } = await import('#stay/outlets/fhir-resources');
  return { print: async (result) => printJson(await fhirBundleOf(host, result, 'released')) };
}

async function printReport(host: DeliberatingHost, result: Result, moment?: Moment): Promise<void> {
  if (!result.deliberationId || result.status === 'erased' || result.status === 'archived') {
    return print(`${oneLine(result.caseId && `Case ${result.caseId}: `)}${result.status}. ${oneLine(result.error)}\n`);
  }
  const view = await host.deliberations.view(result.deliberationId, moment);
  print(reportText(host.workflows.reportOf(view)));
  if (view.opening.forkOf) print(`This is a what-if fork of ${view.opening.forkOf}, and not the case's result.`);
  for (const { decision, reviewer, time, note } of view.reviews) {
    print(
      printable(
        `Review: ${reviewer} ${decision === 'agree' ? 'agreed' : 'overrode it'} on ${time}${note && `: ${note}`}`,
      ),
    );
  }
  print('');
}

function attentionOf(result: Result): string {
  const { critical = [], unreadHours, reliability, support = [] } = result as Partial<Prediction>;
  return [
    critical.length > 0 && `CRITICAL: ${critical.map(({ variable, value }) => `${variable} ${value}`).join(', ')}`,
    unreadHours && `${Number(unreadHours.toFixed(1))} later hours not read`,
    reliability === 'insufficient' && 'insufficient data',
    support.length > 0 && `on ${support.join(', ')}`,
  ]
    .filter(Boolean)
    .join('; ');
}

function cellsOf(result: Result): string[] {
  const { caseId, status, risk, panelVerdict, rounds, deliberationId, departments, discordant, error } = result;
  const id = deliberationId?.slice(0, 8);
  if (status !== 'completed') return [caseId, '', status, '', id, error].map(oneLine);
  const hasRisk = result.reliability !== 'insufficient';
  const verdict = hasRisk && typeof panelVerdict === 'string' ? `${panelVerdict}${discordant ? ' (!)' : ''}` : '';
  return [
    caseId,
    hasRisk ? percent(risk) : '',
    verdict,
    rounds as number | undefined,
    id,
    (departments as string[] | undefined)?.join(', '),
    attentionOf(result),
  ].map(oneLine);
}

function row(cells: readonly string[]): string {
  const widths = Object.values(COLUMNS);
  return cells
    .map((cell, column) => cell.padEnd(widths[column] ?? 0))
    .join('  ')
    .trimEnd();
}
