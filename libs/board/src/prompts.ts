import type { Passage } from '#knowledge/pure';
import { type ChatMessage, renderTemplate, type TemplateValues } from '#llm/pure';
import type { Question } from './question';

interface Prompted {
  readonly question: Question;
  readonly pinned: { readonly prompts: Readonly<Record<string, string>> };
}

/** Text from outside must not be able to close the tag that marks it as data. */
const fenced = (text: string): string => text.replace(/<(?=\s*\/?\s*(?:question|passage))/gi, '‹');

export const passageLabel = (index: number): string => `P${index + 1}`;

export function prompt({ pinned }: Prompted, name: string, values: TemplateValues = {}): string {
  const template = pinned.prompts[name];
  if (template === undefined) throw new Error(`The prompt ${name} is not pinned`);
  return renderTemplate(template, values).trim();
}

export function withOptions({ text, options }: Question): string {
  return [text, ...options.map((option) => `${option.label}. ${option.text}`)].join('\n');
}

/** The task comes last, so that all the agents of one question share a prefix that servers can cache. */
export function messagesFor(
  state: Prompted,
  passages: readonly Passage[],
  ...instructions: readonly (string | false | undefined)[]
): ChatMessage[] {
  const parts = [
    `<question>\n${fenced(withOptions(state.question))}\n</question>`,
    state.question.missingImage && prompt(state, 'missing-image'),
    ...passages.map(
      ({ title, text }, index) => `<passage id="${passageLabel(index)}">${fenced(`${title}\n${text}`)}</passage>`,
    ),
    ...instructions,
  ];
  return [
    { role: 'system', content: prompt(state, 'system') },
    { role: 'user', content: parts.filter(Boolean).join('\n\n') },
  ];
}
