import { SaxesParser } from 'saxes';
import { InputError, messageOf } from '#engine';
import { type Reading, titleFromName } from './document';

export interface MedquadFile {
  readonly focus: string;
  readonly url?: string;
  readonly pairs: readonly { readonly id: string; readonly question: string; readonly answer: string }[];
}

// The collection has three spellings of its own format.
const ROOTS = new Set(['document', 'doc', 'diseasefile']);
const FOCUS = new Set(['focus', 'doctitle-focus']);
const PAIR = new Set(['qapair', 'pair']);

export function parseMedquad(xml: string): MedquadFile {
  const pairs: { id: string; question: string; answer: string }[] = [];
  const open: string[] = [];
  let focus = '';
  let url: string | undefined;
  const parser = new SaxesParser();
  parser.on('opentag', ({ name, attributes }) => {
    const tag = name.toLowerCase();
    if (open.length === 0) {
      if (!ROOTS.has(tag)) throw new InputError(`it is XML, but not MedQuAD's: its root is <${name}>`);
      url = attributes.url;
    }
    if (PAIR.has(tag)) pairs.push({ id: attributes.pid ?? String(pairs.length + 1), question: '', answer: '' });
    open.push(tag);
  });
  const read = (text: string): void => {
    const pair = pairs.at(-1);
    if (FOCUS.has(open.at(-1) ?? '')) focus += text;
    else if (pair && open.includes('question')) pair.question += text;
    else if (pair && open.includes('answer')) pair.answer += text;
  };
  parser.on('text', read);
  parser.on('cdata', read);
  parser.on('closetag', () => open.pop());
  try {
    parser.write(xml.trimStart()).close();
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(`it is not well-formed XML: ${messageOf(error)}`);
  }
  return { focus: focus.trim(), url, pairs: pairs.filter(({ answer }) => answer.trim()) };
}

/** Each answer is a document under its topic. The questions are templates, and are not indexed. */
export function readMedquad(xml: string, name: string): Reading {
  const { focus, url, pairs } = parseMedquad(xml);
  return {
    documents: pairs.map(({ id, answer }) => ({
      title: focus || titleFromName(name),
      source: `${url || name} (MedQuAD, answer ${id})`,
      tags: [],
      sections: [{ text: answer }],
    })),
  };
}
