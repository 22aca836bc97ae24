import { writeFile } from 'node:fs/promises';
import type { ExamItem } from '#board/host/exam-item';
import { examReport } from '#board/host/exam-report';
import { pinBoard } from '#board/host/pins';
import { readQuestions, type RejectedQuestion } from '#board/host/read-questions';
import { type Answered, sitExam, withDifficulties, withSpecialties } from '#board/host/sit-exam';
import { typedQuestion } from '#board/host/typed-question';
import { type BoardOptions, readPins, type Mode, MODES, PAPER_KNOWLEDGE } from '#board/rules';
import { UsageError } from '#engine';
import { STARTER_CORPUS } from '#knowledge/pure';
import type { DeliberatingHost, Host, SettingsFlags } from '#platform';
import { knowledge } from '#platform/ports/knowledge';
import { counted, progressBar, warn, withPlatform, withProgress } from '../common';
import { AnswerPrinter } from './answer-printer';

export interface AnswerFlags extends SettingsFlags {
  readonly format: 'table' | 'jsonl' | 'csv';
  readonly mode?: readonly string[];
  readonly question?: string;
  readonly option?: readonly string[];
  readonly key?: string;
  readonly specialty?: string;
  readonly limit?: number;
  readonly report?: string;
  readonly labels: boolean;
}

function modesOf({ mode = [] }: AnswerFlags): Mode[] {
  const names = mode.flatMap((list) => list.split(',')).map((name) => name.trim());
  const unknown = names.find((name) => !MODES.some((known) => known === name));
  if (unknown !== undefined) throw new UsageError(`--mode takes ${MODES.join(', ')}, and not '${unknown}'`);
  return MODES.filter((known) => names.includes(known));
}

async function read(paths: readonly string[], flags: AnswerFlags): Promise<(ExamItem | RejectedQuestion)[]> {
  if ((flags.question === undefined) === (paths.length === 0)) throw new UsageError('give either files or --question');
  if (flags.question !== undefined) return [typedQuestion(flags.question, flags.option ?? [], flags.key)];
  if (flags.option || flags.key) throw new UsageError('--option and --key go with --question');
  const outcomes = [];
  for await (const outcome of readQuestions(paths)) outcomes.push(outcome);
  if (outcomes.length === 0) throw new UsageError(`no question was found in ${paths.join(', ')}`);
  return outcomes;
}

async function select(host: DeliberatingHost, items: readonly ExamItem[], flags: AnswerFlags): Promise<ExamItem[]> {
  const wanted = flags.specialty?.trim().toLowerCase();
  if (!wanted) return items.slice(0, flags.limit);
  const chosen: ExamItem[] = [];
  let modelLabelled = 0;
  const labelled = withSpecialties(host, items, wanted);
  for await (const { item, byModel, error } of withProgress(labelled, progressBar('Selecting', items.length))) {
    if (error) {
      warn(`failed: question ${item.question.questionId} is left out, since its specialty is unknown: ${error}`);
      process.exitCode = 1;
    }
    if (item.labels.specialty?.toLowerCase() !== wanted) continue;
    modelLabelled += Number(byModel);
    if (chosen.push(item) === flags.limit) break;
  }
  warn(
    `Selected ${counted(chosen.length, 'question')} in ${wanted}${modelLabelled > 0 ? `, ${modelLabelled} model-labelled` : ''}.`,
  );
  const tags = [...new Set(items.map(({ labels }) => labels.specialty).filter(Boolean))];
  if (chosen.length === 0 && tags.length > 0) warn(`The tags are: ${tags.sort().join(', ')}.`);
  return chosen;
}

async function rate(
  host: DeliberatingHost,
  items: readonly ExamItem[],
): Promise<{ items: ExamItem[]; byModel: number }> {
  const rated = { items: [] as ExamItem[], byModel: 0 };
  const labelled = withProgress(withDifficulties(host, items), progressBar('Rating for the report', items.length));
  for await (const { item, byModel, error } of labelled) {
    if (error) warn(`warning: question ${item.question.questionId} could not be rated: ${error}`);
    rated.items.push(item);
    rated.byModel += Number(byModel);
  }
  return rated;
}

/** Says how the search falls short. A preset cannot change how a corpus was indexed, so that may differ from the paper. */
async function warnOfSearch(host: Host, mode: Mode, preset: string | undefined): Promise<void> {
  const base = await host.use(knowledge);
  const pinned = await pinBoard({ ...host.options<BoardOptions>('board'), mode }, host);
  const { corpora, encoder, warnings } = readPins(pinned).corpus!;
  for (const warning of warnings) warn(`warning: ${warning}`);
  if (corpora.every(({ name }) => name === STARTER_CORPUS)) {
    warn("warning: only the starter notes on intensive care are searched. Add a textbook with 'consilium corpus add'.");
  }
  if (preset !== 'paper') return;
  if (!/bge-large/i.test(encoder?.name ?? ''))
    warn(`warning: the paper's encoder is bge-large, and this is ${encoder?.name ?? 'none'}.`);
  const chunking = `${PAPER_KNOWLEDGE.chunkTokens}/${PAPER_KNOWLEDGE.chunkOverlap}`;
  for (const corpus of corpora) {
    if ((await base.store.manifest(corpus))?.files.every((file) => file.chunking === chunking)) continue;
    warn(
      `warning: corpus ${corpus.name} does not have the paper's chunks, which come from 'corpus add --preset paper'.`,
    );
  }
}

async function answerAll(
  host: DeliberatingHost,
  items: readonly ExamItem[],
  modes: readonly Mode[],
  printer: AnswerPrinter,
): Promise<Answered[]> {
  const rows: Answered[] = [];
  const answers = sitExam(host, items, modes);
  for await (const row of withProgress(answers, progressBar('Answering', items.length * modes.length))) {
    await printer.answer(row);
    if (row.status !== 'completed') process.exitCode = 1;
    rows.push(row);
  }
  return rows;
}

export async function answerQuestions(paths: readonly string[], flags: AnswerFlags): Promise<void> {
  const asked = modesOf(flags);
  const outcomes = await read(paths, flags);
  await withPlatform(flags, { workflow: 'board', stages: true }, async (platform) => {
    const modes = asked.length > 0 ? asked : [platform.options<BoardOptions>('board').mode];
    let items = await select(
      platform,
      outcomes.filter((outcome) => 'question' in outcome),
      flags,
    );
    const printer = new AnswerPrinter(platform, flags.format, items);
    for (const outcome of outcomes) {
      if (!('error' in outcome)) continue;
      printer.rejected(outcome);
      process.exitCode = 1;
    }
    if (items.length === 0) return;
    const searching = modes.find((mode) => mode !== 'base');
    if (searching) await warnOfSearch(platform, searching, flags.preset);

    let modelLabelled = 0;
    const showsReport = flags.format === 'table' && items.length > 1;
    if (flags.labels && (showsReport || flags.report !== undefined))
      ({ items, byModel: modelLabelled } = await rate(platform, items));
    const report = examReport(await answerAll(platform, items, modes, printer), modelLabelled);
    printer.report(report);
    if (flags.report !== undefined) await writeFile(flags.report, `${JSON.stringify(report, null, 2)}\n`);
  });
}
