import type { Command } from 'commander';
import type { AnswerFlags } from '../board/answer-questions';
import { addFormatOption, addSettingsOptions, collect, positiveInteger } from '../common';

const EXAMPLES = `
It reads exam files with correct_answers, and the MedQA, MediQ, MMLU and CRAFT-MD formats.
The key never reaches the model. Running it again prints what is recorded, and does the rest.

Examples:
  consilium answer exam.json --mode base,rag,agents --report report.json
  consilium answer medqa.jsonl --specialty neurology --preset paper
  consilium answer --question "Which nerve abducts the eye? A) III B) IV C) VI"`;

export function register(program: Command): void {
  const command = program
    .command('answer')
    .description('answer multiple-choice board questions, and score them')
    .argument('[path...]', 'question files, folders or archives, or - for standard input')
    .option('--mode <mode>', 'base, rag or agents (the default); several, with commas, are compared', collect)
    .option('--question <text>', 'one question, in place of files')
    .option('--option <text>', "one of that question's options, unless they are lettered in its text", collect)
    .option('--key <label>', "that question's right answer")
    .option('--specialty <name>', "only this specialty, by the file's tags or else by a model's label")
    .option('--limit <n>', 'only the first n questions that qualify', positiveInteger)
    .option('--report <file>', 'also write the statistics as JSON')
    .option('--no-labels', "do not ask the model to rate questions for the report's breakdowns")
    .addHelpText('after', EXAMPLES)
    .action(async (paths: string[], flags: AnswerFlags) => {
      const { answerQuestions } = await import('../board/answer-questions.js');
      await answerQuestions(paths, flags);
    });
  addFormatOption(command, ['table', 'jsonl', 'csv']);
  addSettingsOptions(command);
}
