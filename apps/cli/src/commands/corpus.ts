import type { Command } from 'commander';
import { NotFoundError, UsageError } from '#engine';
import type { CorpusSummary, KnowledgeBase } from '#knowledge';
import type { SettingsFlags } from '#platform';
import {
  addFormatOption,
  addSetOptions,
  collect,
  counted,
  oneLine,
  positiveInteger,
  print,
  printJson,
  sectionLines,
  table,
  warn,
  withPlatform,
} from '../common';

interface Flags extends SettingsFlags {
  readonly format: 'table' | 'jsonl';
}

const DEFAULT_CORPUS = 'default';
const MOST_IGNORED_NAMED = 10;

const EXAMPLES = `
Examples:
  consilium corpus add textbook.pdf guidelines/ --corpus neurology
  consilium corpus search "first-line treatment of absence seizures"
  consilium answer exam.json --set corpora=neurology`;

export function register(program: Command): void {
  const corpus = program.command('corpus').description('the knowledge base that the workflows search');
  corpus.addHelpText('after', EXAMPLES);
  const subcommand = (name: string, description: string): Command =>
    addSetOptions(corpus.command(name).description(description));
  const formats = ['table', 'jsonl'];

  addFormatOption(subcommand('add', 'add documents; run it again to finish an interrupted run'), formats)
    .argument('<path...>', 'Markdown, text, HTML, PDF, JSON Lines or MedQuAD files, or folders or archives of them')
    .option('--corpus <name>', 'the corpus to add to', DEFAULT_CORPUS)
    .option('--preset <name>', "paper chunks as the board method's paper does")
    .option('--no-vectors', 'stop once keyword search works, and leave the vectors to a later run')
    .action(add);
  addFormatOption(subcommand('search', 'print the passages that best match a text'), formats)
    .argument('<text...>')
    .option('--corpus <name>', 'search only this corpus; may be repeated', collect)
    .option('--preset <name>', "paper searches as the board method's paper does")
    .option('--limit <n>', 'how many passages', positiveInteger, 10)
    .action(search);
  addFormatOption(subcommand('list', "list the corpora, or one corpus's files"), formats)
    .argument('[name]')
    .action(list);
  subcommand('remove', 'remove a corpus, or some of its files')
    .argument('<name>')
    .argument('[path...]', 'only these files, folders or archives')
    .option('--prune', 'also delete the older versions, which recorded deliberations may have pinned')
    .action(remove);
  subcommand('prune', "delete a corpus's older versions; deliberations that pinned one can no longer search")
    .argument('<name>')
    .action((name: string, flags: Flags) => withKnowledge(flags, (base) => prune(base, name)));
  subcommand('reindex', "compute a corpus's missing vectors, or move it to the configured encoder")
    .argument('[name]', 'the corpus', DEFAULT_CORPUS)
    .action(reindex);
  subcommand('export-encoder', 'convert an encoder or reranker from PyTorch to ONNX; needs uv')
    .argument('<model>', 'medcpt, gatortron, ms-marco, another known name, a Hugging Face id or a folder')
    .option('--out <dir>', 'write it here, and not where its name finds it')
    .action(exportModel);
}

async function withKnowledge(flags: SettingsFlags, action: (base: KnowledgeBase) => Promise<void>): Promise<void> {
  const { knowledge } = await import('#platform/ports/knowledge');
  // The presets that bear on chunking are those of the board workflow.
  const needs = flags.preset === undefined ? {} : { workflow: 'board' };
  await withPlatform(flags, needs, async (platform) => action(await platform.use(knowledge)));
}

async function describe(base: KnowledgeBase, corpus: CorpusSummary): Promise<Record<string, string | number | null>> {
  const { name, version, fileCount: files, passages, encoder } = corpus;
  return {
    name,
    version,
    files,
    passages,
    vectors: await base.store.countVectors(corpus),
    encoder: encoder?.name ?? null,
  };
}

async function add(paths: string[], flags: Flags & { corpus: string; vectors: boolean }): Promise<void> {
  const { sourceFiles } = await import('../corpus/source-files.js');
  await withKnowledge(flags, async (base) => {
    let ignored = 0;
    const files = sourceFiles(paths, (path) => {
      if (++ignored <= MOST_IGNORED_NAMED) warn(`Skipped ${path}: it is not a kind of document that can be read`);
    });
    const { corpus, added, unchanged, bad } = await base.editor.addText(flags.corpus, files, warn);
    if (ignored > MOST_IGNORED_NAMED) warn(`Skipped ${ignored - MOST_IGNORED_NAMED} more files of other kinds.`);
    if (bad > 0 || added + unchanged === 0) process.exitCode = 1;
    if (!corpus || added + unchanged === 0) return warn('No document could be read, so nothing was added.');

    if (added > 0) warn(`Keyword search now covers ${counted(corpus.passages, 'passage')}.`);
    if (flags.vectors) await base.editor.fillVectors(corpus);
    const state = await describe(base, corpus);
    if (flags.format === 'jsonl') return printJson({ ...state, added, unchanged, bad });
    print(
      `Added ${counted(added, 'file')}; ${unchanged} already there${bad > 0 ? `; ${bad} with faults` : ''}. ` +
        `Corpus ${corpus.name} has ${counted(corpus.passages, 'passage')} and ${counted(Number(state.vectors), 'vector')}.`,
    );
  });
}

async function search(words: string[], flags: Flags & { corpus?: string[]; limit: number }): Promise<void> {
  const query = words.join(' ').trim();
  if (!query) throw new UsageError('give some text to search for');
  if (flags.limit > 1000) throw new UsageError('--limit is at most 1000');
  await withKnowledge(flags, async (base) => {
    const pin = await base.pin((flags.corpus ?? []).flatMap((names) => names.split(',')));
    for (const warning of pin.warnings) warn(`warning: ${warning}`);
    const passages = await base.search(pin, { query, limit: flags.limit });
    if (passages.length === 0) return warn('No passage matches.');
    if (flags.format === 'jsonl')
      return passages.forEach((passage, index) => printJson({ rank: index + 1, ...passage }));
    passages.forEach(({ id, corpus, title, text, source, score }, index) => {
      const blocks = [
        { kind: 'text', text, level: 'detail' },
        { kind: 'text', text: `${source} [${corpus} ${id}, ${score.toFixed(3)}]`, level: 'detail', tone: 'quiet' },
      ] as const;
      print([...(index > 0 ? [''] : []), ...sectionLines({ heading: `${index + 1}. ${title}`, blocks })].join('\n'));
    });
  });
}

async function list(name: string | undefined, flags: Flags): Promise<void> {
  await withKnowledge(flags, async (base) => {
    const corpora = await base.list();
    const named = corpora.find((corpus) => corpus.name === name);
    if (name !== undefined && !named) throw new NotFoundError(`There is no corpus named ${name}`);
    const files = named && (await base.store.manifest(named))?.files;
    const rows =
      files?.map(({ path, passages, chunking }) => ({ path, passages, chunking })) ??
      (await Promise.all(corpora.map((corpus) => describe(base, corpus))));
    if (flags.format === 'jsonl') rows.forEach(printJson);
    else print(table([Object.keys(rows[0] ?? {}), ...rows.map((row) => Object.values(row))]));
  });
}

async function prune(base: KnowledgeBase, name: string): Promise<void> {
  print(`Deleted ${counted(await base.editor.prune(name), 'older version')} of corpus ${name}.`);
}

async function remove(name: string, paths: string[], flags: Flags & { prune?: boolean }): Promise<void> {
  const { liesIn } = await import('../corpus/source-files.js');
  await withKnowledge(flags, async (base) => {
    const removed = await base.editor.remove(name, paths.length > 0 ? liesIn(paths) : undefined);
    if (removed === 0) throw new NotFoundError(`Corpus ${name} has no such file; see: consilium corpus list ${name}`);
    print(`Removed ${counted(removed, 'file')} from corpus ${name}.`);
    if (flags.prune) await prune(base, name);
    else warn(`Its older versions stay for the deliberations that pinned them, until: consilium corpus prune ${name}`);
  });
}

function reindex(name: string, flags: Flags): Promise<void> {
  return withKnowledge(flags, async ({ editor }) => {
    const corpus = await editor.changeEncoder(name);
    const computed = await editor.fillVectors(corpus);
    print(
      `Computed ${counted(computed, 'vector')}. Corpus ${name} uses ${oneLine(corpus.encoder?.name ?? 'no encoder')}.`,
    );
  });
}

async function exportModel(model: string, flags: Flags & { out?: string }): Promise<void> {
  const [{ exportEncoder }, { packageFile }] = await Promise.all([
    import('#knowledge'),
    import('#platform/package-files'),
  ]);
  const script = packageFile('libs', 'knowledge', 'export', 'export_encoder.py');
  await withKnowledge(flags, async ({ models }) => {
    for (const folder of await exportEncoder(model, script, models.files, flags.out)) print(oneLine(folder));
  });
}
