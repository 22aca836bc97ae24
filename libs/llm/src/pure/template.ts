import { UsageError } from '#engine';

const PLACEHOLDER = /\{\{\s*([A-Za-z_]\w*)\s*\}\}/g;

/** Pinned as `prompts`: each file's text, by its name. */
export type Prompts = Readonly<Record<string, string>>;

export type TemplateValues = Readonly<Record<string, string | number>>;

export function pinnedPrompt(prompts: Prompts | undefined, name: string): string {
  const template = prompts?.[name];
  if (template === undefined) throw new UsageError(`The pinned prompts have none named "${name}".`);
  return template.trim();
}

/**
 * Fills each `{{name}}`. It makes one pass, so braces inside a value stay as they are.
 * A placeholder with no value is an error, and never an empty gap in a prompt.
 */
export function renderTemplate(template: string, values: TemplateValues): string {
  const filled = template.replace(PLACEHOLDER, (placeholder: string, name: string) => {
    const value = Object.hasOwn(values, name) ? values[name] : undefined;
    if (value === undefined || Number.isNaN(value)) {
      throw new UsageError(
        `The prompt has no value for ${placeholder}. It may use: ${Object.keys(values).join(', ')}.`,
      );
    }
    return String(value);
  });
  return filled.trim();
}
