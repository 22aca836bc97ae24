import { parse } from 'yaml';
import { InputError, messageOf } from '#engine';
import { type Reading, type Section, tagsOf, titleFromName } from './document';

const FRONT_MATTER = /^\s*---[ \t]*\n([\w-]+:[\s\S]*?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)/;

function frontMatter(yaml: string): Record<string, unknown> {
  try {
    return parse(yaml, { schema: 'failsafe' }) as Record<string, unknown>;
  } catch (error) {
    throw new InputError(`its front matter is not YAML: ${messageOf(error).split('\n')[0]}`);
  }
}

function withoutMarkup(text: string): string {
  return text
    .replace(/!?\[([^\]\n]{0,500})\]\([^)\n]{0,2000}\)/g, '$1')
    .replace(/\*\*|`/g, '')
    .replace(/^(?:[ \t]*>[ \t]?)+|^[ \t|:*_=-]{3,}$/gm, '');
}

function sectionsOf(body: string): Section[] {
  const sections: { heading?: string; text: string }[] = [{ text: '' }];
  const marked = body
    .replace(/<!--[\s\S]*?-->/g, '')
    .replace(/(?<=^|\n\n)(\w.*)\n(?:={3,}|-{3,})[ \t]*(?=\n)/g, '# $1');
  let fenced = false;
  for (const line of marked.split('\n')) {
    const heading = fenced ? undefined : /^ {0,3}#{1,6}[ \t]+(.+)/.exec(line)?.[1];
    if (/^\s*(```|~~~)/.test(line)) fenced = !fenced;
    else if (heading) sections.push({ heading: withoutMarkup(heading.replace(/ #+\s*$/, '')).trim(), text: '' });
    else sections.at(-1)!.text += `${line}\n`;
  }
  return sections.map((section) => ({ ...section, text: withoutMarkup(section.text) }));
}

export function readMarkdown(text: string, name: string): Reading {
  const [matched = '', yaml] = FRONT_MATTER.exec(text) ?? [];
  const fields = yaml === undefined ? {} : frontMatter(yaml);
  const field = (key: string): string | undefined => (typeof fields[key] === 'string' && fields[key]) || undefined;
  const sections = sectionsOf(text.slice(matched.length));
  const title = field('title') ?? sections[1]?.heading ?? titleFromName(name);
  const tags = tagsOf(fields.tags ?? fields.departments);
  return { documents: [{ title, source: field('source') ?? field('url') ?? name, tags, sections }] };
}
