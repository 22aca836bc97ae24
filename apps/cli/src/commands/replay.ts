import type { Command } from 'commander';
import {
  DELIBERATION_ARCHIVED,
  DELIBERATION_ERASED,
  EFFECT_RECORDED,
  printable,
  type EffectRecord,
  type RecordedEvent,
} from '#engine';
import type { DeliberatingHost, SettingsFlags } from '#platform';
import {
  actor,
  addFormatOption,
  addRecordOptions,
  ID_HELP,
  positiveInteger,
  print,
  printJson,
  reportText,
  shortened,
  table,
  withPlatform,
} from '../common';

interface ReplayFlags extends SettingsFlags {
  readonly format: 'table' | 'jsonl';
  readonly until?: number;
  readonly full?: boolean;
}

const SUMMARY_LENGTH = 70;

export function register(program: Command): void {
  const command = program
    .command('replay')
    .description("print a deliberation's events in order, from the log alone")
    .argument('<id>', ID_HELP)
    .option(
      '--until <n>',
      'stop at event n, and show that event whole and the report as it then stood',
      positiveInteger,
    )
    .option('--full', 'show every event whole: exact prompts, raw answers and passages')
    .action(replay);
  addFormatOption(command, ['table', 'jsonl']);
  addRecordOptions(command);
}

async function replay(reference: string, flags: ReplayFlags): Promise<void> {
  await withPlatform(flags, {}, async (platform) => {
    const id = await platform.deliberations.resolve(reference);
    const all = await platform.deliberations.events(id);
    // There is nothing to replay, and the refusal says where it went.
    if (all.at(-1)?.type === DELIBERATION_ARCHIVED) await platform.deliberations.view(id);
    const events = all.filter(({ sequence }) => sequence <= (flags.until ?? Infinity));
    await platform.audit.logAccess(actor(), 'replay', [id]);
    if (flags.format === 'jsonl')
      return events.forEach(({ sequence, type, time, data }) => printJson({ sequence, type, time, data }));

    print(
      table([
        ['#', 'TIME (UTC)', 'EVENT', 'ABOUT'],
        ...events.map((event) => [event.sequence, event.time.slice(0, -1).replace('T', ' '), event.type, about(event)]),
      ]),
    );
    await printWhole(flags.full ? events : flags.until ? events.slice(-1) : []);
    if (flags.until && all.at(-1)?.type !== DELIBERATION_ERASED) await printState(platform, id, flags.until);
  });
}

function about({ type, data }: RecordedEvent): string {
  if (data === null) return '(erased)';
  const text = type === EFFECT_RECORDED ? aboutEffect(data as EffectRecord) : aboutFields(data as object);
  return shortened(text, SUMMARY_LENGTH);
}

function aboutEffect({ step, attempt, request, error, rejected, reused }: EffectRecord): string {
  const notes = [
    attempt > 1 && `try ${attempt}`,
    reused && 'reused',
    error && `failed: ${error}`,
    rejected && `refused: ${rejected}`,
  ];
  return [`${request.kind} for ${step}`, ...notes.filter(Boolean)].join(', ');
}

/** The shortest fields say the most in one line. */
function aboutFields(data: object): string {
  const fields = Object.entries(data).map(([name, value]: [string, unknown]) =>
    Array.isArray(value)
      ? `${name}: ${value.length}`
      : typeof value === 'object'
        ? ''
        : `${name}: ${JSON.stringify(value)}`,
  );
  return fields
    .filter(Boolean)
    .sort((a, b) => a.length - b.length)
    .join(', ')
    .replaceAll('"', '');
}

async function printWhole(events: readonly RecordedEvent[]): Promise<void> {
  const { stringify } = await import('yaml');
  for (const { sequence, type, data } of events) {
    print(
      `\n# ${sequence} ${printable(type)}\n${printable(stringify(data, { lineWidth: 0, blockQuote: 'literal' })).trimEnd()}`,
    );
  }
}

async function printState(host: DeliberatingHost, id: string, until: number): Promise<void> {
  const view = await host.deliberations.view(id, { until });
  print(`\n# After event ${view.events.length}: ${view.status}\n`);
  print(reportText(host.workflows.reportOf(view)));
}
