import type { Difference } from '#engine';
import type { Diff, Result } from '#platform';
import { oneLine, print, shortened, table } from './output';

const MAX_CELL_LENGTH = 70;
const MAX_ROWS = 25;
const RISK_OR_BAND = /^(risk|expertsRisk|experts|riskBand|panelVerdict)\b/;

export function printDiff({ before, after, input, pinned, result: all, steps }: Diff): void {
  const result = withoutUnfoundedRisks(all, before, after);
  print(oneLine(`Before: ${before.deliberationId} (case ${before.caseId}, ${before.status})`));
  print(oneLine(`After: ${after.deliberationId} (case ${after.caseId}, ${after.status})`));
  printSection('Input', input);
  printSection('Settings and models', pinned);
  printSection(
    'Result',
    result.filter((difference) => !isProse(difference)),
  );
  result.filter(isProse).forEach(printProse);
  print(
    `\nSteps: ${steps.same.length} with the same request, ${steps.changed.length} new or changed, ${steps.dropped.length} no longer needed.`,
  );
}

/** A risk that rests on too little data is shown neither as a number nor as a band. */
function withoutUnfoundedRisks(differences: readonly Difference[], first: Result, second: Result): Difference[] {
  const shown = ({ reliability }: Result, value: unknown): unknown =>
    reliability === 'insufficient' ? 'insufficient data' : value;
  return differences.flatMap((difference) => {
    if (!RISK_OR_BAND.test(difference.path)) return difference;
    const [before, after] = [shown(first, difference.before), shown(second, difference.after)];
    return before === after ? [] : { path: difference.path, before, after };
  });
}

function printSection(title: string, differences: readonly Difference[]): void {
  if (differences.length === 0) return print(`\n${title}: no difference`);
  const rows = differences.slice(0, MAX_ROWS).map(({ path, before, after }) => [path, cell(before), cell(after)]);
  print(`\n${table([[title, 'before', 'after'], ...rows])}`);
  if (differences.length > MAX_ROWS) print(`and ${differences.length - MAX_ROWS} more: see --format jsonl`);
}

function isProse({ before, after }: Difference): boolean {
  return (
    typeof before === 'string' && typeof after === 'string' && Math.max(before.length, after.length) > MAX_CELL_LENGTH
  );
}

function printProse({ path, before, after }: Difference): void {
  const [was = [], is = []] = [before, after].map((text) => String(text).split(/\n+|(?<=\.) (?=[A-Z])/));
  print(`\n${oneLine(path)}`);
  was.filter((sentence) => !is.includes(sentence)).forEach((sentence) => print(`- ${oneLine(sentence)}`));
  is.filter((sentence) => !was.includes(sentence)).forEach((sentence) => print(`+ ${oneLine(sentence)}`));
}

function cell(value: unknown): string {
  if (value === undefined) return '-';
  if (typeof value === 'number') return String(Number(value.toPrecision(6)));
  const text = typeof value === 'string' ? value : JSON.stringify(value).replaceAll('"', '');
  return shortened(text, MAX_CELL_LENGTH);
}
