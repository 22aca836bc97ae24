import type { Command } from 'commander';
import type { Graphs } from '#diagnosis/host/graph/graphs';
import { ConsiliumError } from '#engine';
import type { Host, SettingsFlags } from '#platform';
import {
  addFormatOption,
  addSetOptions,
  counted,
  positiveInteger,
  print,
  printJson,
  table,
  warn,
  withPlatform,
} from '../common';

const FAULTS_SHOWN = 20;

const ADD_HELP = `
An edge list is a table with the columns "disease" and "finding". For Hetionet, give
its nodes file and its edges file. Adding to a name again replaces that graph.
Unless a UMLS key or the option "graph" is set, the newest import is the one in use.

Examples:
  consilium graph add hetionet-v1.0-nodes.tsv hetionet-v1.0-edges.sif.gz --name hetionet
  consilium diagnose -i cases.json --set graph=hetionet`;

type Flags = SettingsFlags & { readonly format: string };

export function register(program: Command): void {
  const graph = program.command('graph').description('manage the knowledge graphs that diagnosis consults');

  addSetOptions(graph.command('add'))
    .description('import a graph from an edge list or from Hetionet')
    .argument('<files...>')
    .option('--name <name>', "the graph's name (default: the first word of the first file's)")
    .addHelpText('after', ADD_HELP)
    .action((files: string[], flags: Flags & { name?: string }) =>
      withGraphs(flags, (graphs) => add(graphs, files, flags.name)),
    );

  addFormatOption(addSetOptions(graph.command('list')), ['table', 'jsonl'])
    .description('list the local graphs')
    .action((flags: Flags) => withGraphs(flags, (graphs) => list(graphs, flags.format)));

  addFormatOption(addSetOptions(graph.command('search')), ['table', 'jsonl'])
    .description('show the diseases that a graph links to some findings; choose the graph with --set graph=NAME')
    .argument('<findings...>', 'such as fever "chest pain"')
    .option('--limit <n>', 'how many diseases to show', positiveInteger, 20)
    .action((terms: string[], flags: Flags & { limit: number }) =>
      withGraphs(flags, (graphs, platform) => search(graphs, platform, terms, flags)),
    );

  addSetOptions(graph.command('remove'))
    .description("forget a graph's name; deliberations that pinned it keep their version")
    .argument('<name>')
    .action((name: string, flags: Flags) =>
      withGraphs(flags, async ({ store }) => {
        await store.remove(name);
        print(`Removed "${name}".`);
      }),
    );
}

async function withGraphs(flags: Flags, work: (graphs: Graphs, host: Host) => Promise<void>): Promise<void> {
  const { graphs } = await import('#diagnosis/host/graph/port');
  await withPlatform(flags, { workflow: 'diagnosis' }, async (platform) => work(await platform.use(graphs), platform));
}

async function add({ store }: Graphs, files: readonly string[], given?: string): Promise<void> {
  const { importGraph, nameFor, sizeOf } = await import('#diagnosis/host/graph/edge-list');
  const { graph, faults } = await importGraph(files);
  const { name } = await store.add(given ?? nameFor(files), graph);
  faults.slice(0, FAULTS_SHOWN).forEach((fault) => warn(fault));
  if (faults.length > 0) {
    warn(`Rows left out: ${faults.length}.`);
    process.exitCode = 1;
  }
  const { diseases, findings, links } = sizeOf(graph);
  print(
    `Imported "${name}": ${counted(diseases, 'disease')}, ${counted(findings, 'finding')}, ${counted(links, 'link')}.`,
  );
}

async function list({ store }: Graphs, format: string): Promise<void> {
  const { sizeOf } = await import('#diagnosis/host/graph/edge-list');
  const pins = await Promise.all((await store.names()).map((name) => store.pin(name)));
  const rows = await Promise.all(pins.map(async (pin) => ({ ...pin, ...sizeOf(await store.load(pin)) })));
  if (format === 'jsonl') return rows.forEach((row) => printJson(row));
  const cells = rows.map(({ name, digest, diseases, findings, links, modelWritten }) => [
    name,
    digest.slice(0, 12),
    ...[diseases, findings, links].map(String),
    modelWritten ? 'model-written' : 'imported',
  ]);
  print(table([['NAME', 'VERSION', 'DISEASES', 'FINDINGS', 'LINKS', 'ORIGIN'], ...cells]));
}

async function search(
  graphs: Graphs,
  host: Host,
  terms: readonly string[],
  flags: Flags & { limit: number },
): Promise<void> {
  const { graphName } = await import('#diagnosis/rules');
  const graph = await graphs.pin(host.options<{ graph?: string }>('diagnosis').graph);
  const found = await graphs.perform({ kind: 'graph', graph, terms, limit: flags.limit }, { signal: host.closing });
  if ('failed' in found) throw new ConsiliumError(found.failed);

  warn(`Graph: ${graphName(graph)}${found.candidates.length === 0 ? '. It links no disease to these findings.' : ''}`);
  if (flags.format === 'jsonl') return found.candidates.forEach((candidate) => printJson(candidate));
  const rows = found.candidates.map(({ name, terms: matched }) => [name, matched.join(', ')]);
  if (rows.length > 0) print(table([['DISEASE', 'MATCHED'], ...rows]));
}
