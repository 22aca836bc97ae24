import type { Command } from 'commander';
import type { DeadLetter, KafkaBus } from '#bus';
import { NotFoundError, printable, UsageError } from '#engine';
import type { SettingsFlags } from '#platform';
import { addFormatOption, addSetOptions, counted, print, printJson, table, warn, withPlatform } from '../common';

type Flags = SettingsFlags & { readonly all?: boolean; readonly format?: string };
type DeadLetters = KafkaBus['deadLetters'];

export function register(program: Command): void {
  const deadLetter = program.command('dead-letter').description('list refused Kafka messages, and send them again');

  addFormatOption(addSetOptions(deadLetter.command('list', { isDefault: true })), ['table', 'jsonl'])
    .description('each refused message, with its place and cause')
    .option('--all', 'include those that have been sent again')
    .action((flags: Flags) => withDeadLetters(flags, (letters) => list(letters, flags)));

  addSetOptions(deadLetter.command('show'))
    .description('print a refused message; into a file or a pipe, byte for byte')
    .argument('<id>', 'an id from the list, or a unique prefix of one')
    .action((id: string, flags: Flags) => withDeadLetters(flags, (letters) => show(letters, id)));

  addSetOptions(deadLetter.command('redrive'))
    .description('send messages to their topic again, once the cause is mended')
    .argument('[id...]', 'ids from the list, or unique prefixes')
    .option('--all', 'every one that has not been sent again yet')
    .action(async (ids: string[], flags: Flags) => {
      if (ids.length > 0 === Boolean(flags.all))
        throw new UsageError('name the dead letters to send again, or give --all');
      await withDeadLetters(flags, (letters) => redrive(letters, ids));
    });
}

async function withDeadLetters(flags: Flags, job: (letters: DeadLetters) => Promise<void>): Promise<void> {
  const { withKafka } = await import('#platform/bus/kafka');
  await withPlatform(flags, {}, (platform) => withKafka(platform, (bus) => job(bus.deadLetters)));
}

async function list(letters: DeadLetters, { all, format }: Flags): Promise<void> {
  const shown = (await letters.list()).filter(({ redriven }) => all || !redriven);
  if (format === 'jsonl') return shown.forEach(printJson);
  if (shown.length === 0) return warn('There are no dead letters.');
  const rows = shown.map(({ id, refusedAt, topic, partition, offset, cause, redriven }) => [
    id,
    refusedAt.slice(0, 19),
    `${topic}[${partition}]@${offset}`,
    `${redriven ? '(sent again) ' : ''}${cause}`,
  ]);
  print(table([['ID', 'REFUSED (UTC)', 'FROM', 'CAUSE'], ...rows]));
}

async function find(letters: DeadLetters, ids: readonly string[]): Promise<DeadLetter[]> {
  const known = await letters.list();
  const found = ids.map((id) => {
    const [match, other] = known.filter((letter) => letter.id.startsWith(id));
    if (!match) throw new NotFoundError(`no dead letter has the id '${id}'`);
    if (other) throw new UsageError(`more than one dead letter's id begins with '${id}': give more of it`);
    return match;
  });
  return [...new Set(found)];
}

async function show(letters: DeadLetters, id: string): Promise<void> {
  const [message] = await letters.originals(await find(letters, [id]));
  const bytes = Buffer.from(message?.value ?? '');
  if (process.stdout.isTTY)
    bytes
      .toString()
      .split(/\r\n?|\n/)
      .forEach((line) => print(printable(line)));
  else process.stdout.write(bytes);
}

async function redrive(letters: DeadLetters, ids: readonly string[]): Promise<void> {
  const chosen = ids.length > 0 ? await find(letters, ids) : (await letters.list()).filter(({ redriven }) => !redriven);
  await letters.redrive(chosen);
  print(
    `Sent ${counted(chosen.length, 'message')} again. Any that is refused once more will be listed under a new id.`,
  );
}
