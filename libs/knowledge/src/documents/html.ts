import { Parser } from 'htmlparser2';
import { type Reading, titleFromName } from './document';

const words = (list: string): Set<string> => new Set(list.split(' '));
const UNREAD = words('script style noscript template svg nav footer button select iframe');
const BLOCKS = words('p div section article main aside header li tr br dt dd blockquote pre table ul ol figcaption');
const HEADING = /^h[1-6]$/;

/** The readable text of a page, by heading, without its scripts and navigation. */
export function readHtml(html: string, name: string): Reading {
  const sections: { heading?: string; text: string }[] = [{ text: '' }];
  let title = '';
  let address: string | undefined;
  let within: 'title' | 'heading' | 'text' = 'text';
  const unread: boolean[] = [];
  const append = (text: string): void => {
    const section = sections.at(-1)!;
    if (unread.at(-1)) return;
    if (within === 'title') title += text;
    else section[within] += text;
  };

  new Parser({
    onopentag(tag, attributes) {
      unread.push(unread.at(-1) || UNREAD.has(tag) || 'hidden' in attributes || attributes.role === 'navigation');
      if (unread.at(-1)) return;
      if (tag === 'link' && attributes.rel === 'canonical') address = attributes.href;
      else if (tag === 'title') within = 'title';
      else if (HEADING.test(tag)) {
        sections.push({ heading: '', text: '' });
        within = 'heading';
      } else if (BLOCKS.has(tag)) append('\n\n');
      // Without the mark, 10<sup>9</sup> would read as 109.
      else if (tag === 'sup') append('^');
    },
    ontext: (text) => append(text.replace(/\s+/g, ' ')),
    onclosetag(tag) {
      if (tag === 'title' || HEADING.test(tag)) within = 'text';
      else if (tag === 'td' || tag === 'th') append(' | ');
      else if (BLOCKS.has(tag)) append('\n\n');
      unread.pop();
    },
  }).end(html);

  const named = title.trim() || sections[1]?.heading?.trim() || titleFromName(name);
  return { documents: [{ title: named, source: address || name, tags: [], sections }] };
}
