import { csvLine, resultToFhir } from '#ehr';
import type { DeliberatingHost, Result } from '#platform';
import { oneLine, print, printJson, type Format } from '../common';
import { resultPrinter } from '../result-printer';
import type { PrintOutcome } from '../tally';

export async function outcomePrinter(
  host: DeliberatingHost,
  { format, wait }: { format: Format; wait?: boolean },
): Promise<PrintOutcome> {
  if (format === 'jsonl') return printJson;
  if (format === 'fhir') {
    // The log may be on another machine, so the time is that of receipt.
    return (outcome) => printJson(resultToFhir(outcome as Result, { recordedAt: new Date().toISOString() }));
  }
  if (wait) {
    const printer = await resultPrinter(host, { format });
    return (outcome) => printer.print(outcome as Result);
  }
  if (format === 'table') {
    return ({ caseId, status, deliberationId }) =>
      print(`${oneLine(caseId).padEnd(16)}  ${status}  ${oneLine(deliberationId)}`.trimEnd());
  }
  print(csvLine(['caseId', 'deliberationId', 'status', 'error']));
  return ({ caseId, deliberationId, status, error }) => print(csvLine([caseId, deliberationId, status, error]));
}
