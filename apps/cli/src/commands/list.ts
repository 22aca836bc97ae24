import { InvalidArgumentError, Option, type Command } from 'commander';
import type { ListQuery, ListRow, SettingsFlags } from '#platform';
import {
  actor,
  addFormatOption,
  addRecordOptions,
  percent,
  positiveInteger,
  print,
  printJson,
  shortened,
  table,
  warn,
  withPlatform,
} from '../common';
import { forEachPage } from '../pages';

interface ListFlags extends Omit<SettingsFlags, 'workflow'>, ListQuery {
  readonly format: 'table' | 'jsonl' | 'csv';
  readonly patient?: string;
  readonly case?: string;
  readonly forks?: boolean;
  readonly evaluations?: boolean;
  readonly all?: boolean;
}

const DEFAULT_LIMIT = 50;
const HEADLINE_LENGTH = 60;
const CSV_FIELDS = [
  'deliberationId',
  'caseId',
  'patientId',
  'workflow',
  'status',
  'risk',
  'headline',
  'dissent',
  'panel',
  'review',
  'forkOf',
  'openedAt',
  'purpose',
  'supersededBy',
] as const;

export function register(program: Command): void {
  const command = program
    .command('list')
    .description('find deliberations, newest first')
    .option('--patient <id>', "only this patient's")
    .option('--case <id>', "only this case's")
    .option('--workflow <name>', 'only those of mortality, diagnosis or board; stay, for live stays; or outcome')
    .addOption(
      new Option('--status <status>', 'only those in this state').choices([
        'running',
        'waiting',
        'completed',
        'failed',
        'erased',
      ]),
    )
    .option('--min-risk <fraction>', 'only a risk of at least this, from 0 to 1', fraction)
    .option('--max-risk <fraction>', 'only a risk of at most this', fraction)
    .option('--dissent', 'only where a doctor dissented')
    .option('--department <name>', 'only where this department sat')
    .option('--current', 'leave out results that are superseded, withdrawn or erased')
    .option('--forks', 'include what-if forks')
    .option('--evaluations', 'include what `eval` deliberated')
    .option('--limit <n>', `at most this many (default: ${DEFAULT_LIMIT} in a table, else all)`, positiveInteger)
    .addOption(new Option('--all', 'no limit').conflicts('limit'))
    .action(list);
  addFormatOption(command, ['table', 'jsonl', 'csv']);
  addRecordOptions(command);
}

function fraction(text: string): number {
  const value = Number(text);
  if (!text.trim() || !(value >= 0 && value <= 1))
    throw new InvalidArgumentError('Expected a number from 0 to 1, such as 0.3.');
  return value;
}

async function list(flags: ListFlags): Promise<void> {
  const { workflow, status, minRisk, maxRisk, dissent, department, format } = flags;
  const query = {
    workflow,
    status,
    minRisk,
    maxRisk,
    dissent,
    department,
    patientId: flags.patient,
    caseId: flags.case,
    current: flags.current,
    includeForks: flags.forks,
    includeEvaluations: flags.evaluations,
  };
  const printPage = await pagePrinter(format);

  await withPlatform(flags, {}, async (platform) => {
    const limit = flags.limit ?? (format === 'table' && !flags.all ? DEFAULT_LIMIT : Infinity);
    const hasMore = await forEachPage(
      (page) => platform.deliberations.list({ ...query, ...page }),
      limit,
      async (rows) => {
        await platform.audit.logAccess(actor(), 'list', [], { listed: rows.map((row) => row.deliberationId) });
        if (rows.length === 0) warn('No deliberation matches.');
        else printPage(rows);
      },
    );
    if (hasMore) warn('There are more: use --limit or --all.');
  });
}

async function pagePrinter(format: ListFlags['format']): Promise<(rows: readonly ListRow[]) => void> {
  if (format === 'jsonl') return (rows) => rows.forEach(printJson);
  if (format === 'table') {
    const heading = ['DELIBERATION', 'CASE', 'WORKFLOW', 'STATUS', 'RISK', 'RESULT', 'OPENED (UTC)', 'NOTES'];
    return (rows) => print(table([heading, ...rows.map(cellsOf)]));
  }
  const { csvLine } = await import('#ehr');
  print(csvLine(CSV_FIELDS));
  return (rows) => rows.forEach((row) => print(csvLine(CSV_FIELDS.map((field) => row[field]))));
}

function cellsOf(row: ListRow): (string | undefined)[] {
  const notes = [
    row.forkOf && `fork of ${row.forkOf.slice(0, 8)}`,
    row.purpose === 'evaluation' && 'evaluation',
    row.withdrawn ? 'withdrawn' : row.supersededBy && `superseded by ${row.supersededBy.slice(0, 8)}`,
    row.dissent && 'dissent',
    row.review && `review: ${row.review}`,
  ];
  const opened = row.openedAt.slice(0, 16).replace('T', ' ');
  return [
    row.deliberationId.slice(0, 8),
    row.caseId,
    row.workflow,
    row.status,
    percent(row.risk),
    shortened(row.headline ?? '', HEADLINE_LENGTH),
    opened,
    notes.filter(Boolean).join(', '),
  ];
}
