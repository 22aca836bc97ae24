import { InvalidArgumentError, Option, type Command } from 'commander';
import { addCohortOptions } from '../cohort-options';
import { addFormatOption, addSettingsOptions, collect, positiveInteger } from '../common';
import type { EvalFlags } from '../eval/flags';
import { addAtHourOption, addInputOptions } from '../input-options';
import { addRecordedOption } from '../recorded-options';

const EXAMPLES = `
Stays that were already deliberated under the same settings are read from the log, and cost nothing.

Examples:
  consilium eval set-b/ --labels Outcomes-b.txt --out report/
  consilium eval --recorded --since 2026-01-01
  consilium eval mimic-iv/ --by-hour 24,48,72,96 --out report/
  consilium eval stays/ --labels labels.csv --compare convene=uncertain
  consilium eval test/ --labels test/listfile.csv --bundle my-bundle --preset paper --compare without-rd,colacare,retain`;

function numbersUpTo(limit: number, what: string): (text: string) => number[] {
  return (text) => {
    const numbers = text.split(',').map(Number);
    if (numbers.every((number) => number > 0 && number < limit)) return [...new Set(numbers)].sort((a, b) => a - b);
    throw new InvalidArgumentError(`Give ${what}, with commas between them.`);
  };
}

export function register(program: Command): void {
  const command = program
    .command('eval')
    .description('measure discrimination, calibration and tokens on stays with known outcomes')
    .argument('[path...]', 'files, folders, .gz, .tar.gz or .zip, or - for standard input')
    .option(
      '--compare <arm>',
      'also run, and pair with the first: presets with commas between them, or one KEY=VALUE; may be repeated',
      collect,
    )
    .addOption(
      new Option('--split <part>', "only the stays in this part of the bundle's own split").choices(['fusion', 'test']),
    )
    .option(
      '--by-hour <hours>',
      'also score the patients still in the unit at each of these hours, such as 24,48,72,96',
      numbersUpTo(Infinity, 'hours above 0'),
    )
    .option(
      '--thresholds <risks>',
      "the risks at which to flag, such as 0.1,0.25 (default: the bands' edges, and some round ones)",
      numbersUpTo(1, 'risks above 0 and under 1'),
    )
    .option('--out <dir>', 'where evaluation.json and evaluation.html go (default: evaluations/ in the data folder)')
    .option('--seismometer <dir>', "also write the first arm's scores and outcomes there, for Epic's seismometer")
    .option('--resamples <n>', 'bootstrap resamples; the paper uses 100', positiveInteger, 1000)
    .option('--seed <n>', "the bootstrap's seed", positiveInteger, 42)
    .option('--examples <path>', 'training stays for the few-shot and mdagents presets to show')
    .option('--example-labels <file>', 'their outcomes (default: --labels)')
    .option('--shots <n>', 'how many of them to show', positiveInteger, 4)
    .addHelpText('after', EXAMPLES)
    .action(async (paths: string[], flags: EvalFlags) => {
      if (flags.recorded) await (await import('../eval/recorded.js')).evaluateServed(flags);
      else await (await import('../eval/stays.js')).evaluateStays(paths, flags);
    });
  addCohortOptions(command);
  addRecordedOption(command, 'in place of paths: score the results that were served against the recorded outcomes', [
    'labels',
    'allStays',
    'compare',
    'split',
    'examples',
    'atHour',
  ]);
  addFormatOption(command, ['table', 'jsonl']);
  addSettingsOptions(command);
  addAtHourOption(addInputOptions(command));
}
