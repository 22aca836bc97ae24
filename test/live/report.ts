import { printable, type EffectRecord } from '#engine';
import type { ChatRequest, ChatResult } from '#llm/pure';

export type ModelAttempt = Pick<EffectRecord, 'step' | 'attempt' | 'rejected'> & {
  readonly workflow: string;
  readonly request: ChatRequest;
  readonly result: ChatResult;
};

function row(name: string, attempts: readonly ModelAttempt[]): string {
  const first = attempts.filter(({ attempt }) => attempt === 1);
  const valid = first.filter(({ rejected }) => rejected === undefined);
  const sum = (part: 'prompt' | 'cached' | 'completion'): number =>
    attempts.reduce((total, { result }) => total + (result.usage[part] ?? 0), 0);
  return `| ${[name, `${valid.length} of ${first.length}`, attempts.length, sum('prompt'), sum('cached'), sum('completion')].join(' | ')} |`;
}

/** The share of answers that were valid first time, as a Markdown table. */
export function summary(attempts: readonly ModelAttempt[]): string {
  const workflows = [...new Set(attempts.map(({ workflow }) => workflow))];
  return [
    '| workflow | valid first time | calls | prompt tokens | of them cached | completion tokens |',
    '| --- | --- | --- | --- | --- | --- |',
    ...workflows.map((name) =>
      row(
        name,
        attempts.filter(({ workflow }) => workflow === name),
      ),
    ),
    row('all', attempts),
  ].join('\n');
}

/** Every prompt and answer, for reading. */
export function transcript(attempts: readonly ModelAttempt[]): string {
  const parts = attempts.flatMap(({ workflow, step, attempt, request, result, rejected }) => [
    `======== ${workflow} ${step}, try ${attempt}: ${rejected ?? 'valid'}`,
    ...request.messages.map(({ role, content }) => `-------- ${role}\n${content}`),
    `-------- answer (${result.finishReason}, ${result.usage.prompt} + ${result.usage.completion} tokens)\n${result.content}`,
  ]);
  return parts.join('\n').split('\n').map(printable).join('\n');
}

/** What a model's panel added to these results, each of which has its events. */
export function panelFigures(results: readonly any[]): string {
  const dataOf = (result: any, ...types: string[]): any[] =>
    result.events.filter(({ type }) => types.includes(type)).map(({ data }) => data);
  const all = (...types: string[]): any[] => results.flatMap((result) => dataOf(result, ...types));
  const unsupported = (answers: readonly any[]): string => {
    const quotes = answers.map(({ unsupported = [] }) => unsupported.length).filter(Boolean);
    return `${quotes.reduce((sum, count) => sum + count, 0)}, in ${quotes.length} answers`;
  };
  const answers = all('opinion.produced', 'residual.computed');
  // The leader's own verdict, which a critical value may yet overrule.
  const echoes = results.filter((result) => dataOf(result, 'residual.computed').at(-1).verdict === result.riskBand);
  return [
    `Answers: ${answers.length}. Abstentions: ${all('opinion.withheld').filter(({ final }) => final).length}.`,
    `Unsupported before the check: ${unsupported(all('answer.questioned'))}. After it: ${unsupported(answers)}.`,
    `The leader's verdict is the experts' band in ${echoes.length} of ${results.length} cases.`,
  ].join('\n');
}
