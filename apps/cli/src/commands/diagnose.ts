import type { Command } from 'commander';
import { addFormatOption, addSettingsOptions, positiveInteger } from '../common';
import type { DiagnoseFlags } from '../diagnosis/flags';

const HELP = `
Variants:
  v_p0 (the baseline), medxagent (the full system and the default), lean, oracle,
  the other published names, or the path of a YAML file. "all" runs every shipped one.

Examples:
  consilium diagnose -i medxbench.json -w medxagent -r 0-20 -o results.json
  consilium diagnose -i medxbench.json -w v_p0 lean oracle -o results/ --resume
  consilium diagnose --compare results/v_p0.json results/lean.json
  consilium diagnose --interactive -w lean`;

export function register(program: Command): void {
  const command = program
    .command('diagnose')
    .description('find a diagnosis by questioning a simulated patient, or you')
    .option('-i, --input <file>', 'cases: MeDxBench JSON, JSON Lines, CRAFT-MD or AgentClinic; - for standard input')
    .option('-w, --workflow <variants...>', 'shipped names or YAML files; several are run in turn and compared')
    .option('-o, --output <path>', 'the results file, or a folder for several variants')
    .option('--datasets <names...>', 'only these data sets (default: all)')
    .option('-r, --case-range <a-b>', 'cases a to b, counted from 0 after --datasets, and without b')
    .option('--case-ids <ids...>', 'only these cases, whatever --datasets and --case-range say')
    .option('--resume', 'keep the finished cases of the output, and do the rest')
    .option('--max-cases <n>', 'do at most this many cases, after --resume', positiveInteger)
    .option('--unstructured', "ask for JSON in the prompt, and not by the server's structured output")
    .option('-v, --verbose', 'print each dialogue')
    .option('--interactive [id]', 'be the patient yourself; with an id, go on with that consultation')
    .option('--compare <files...>', 'compare results files, each with the first, and run nothing')
    .addHelpText('after', HELP);

  addFormatOption(addSettingsOptions(command), ['table', 'jsonl', 'csv']).action(
    async (given: Omit<DiagnoseFlags, 'workflow'> & { workflow?: string[] }) => {
      // The published flag names variants. To the settings, a workflow is something else.
      const { workflow: variants, ...others } = given;
      const flags = { ...others, variants };
      (await import('../diagnosis/flags.js')).checkFlags(flags);
      if (flags.compare) await (await import('../diagnosis/compare.js')).compareFiles(flags.compare, flags.format);
      else if (flags.interactive) await (await import('../diagnosis/interview.js')).interview(flags);
      else await (await import('../diagnosis/batch.js')).runBatch(flags);
    },
  );
}
