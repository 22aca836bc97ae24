import fc from 'fast-check';
import { Parser } from 'htmlparser2';
import { html } from './html';
import { typeset } from './typeset';

it('keeps any text as text, in an element or in an attribute', () => {
  const markup = fc
    .array(fc.constantFrom('<', '>', '"', "'", '&', 'amp;', '</p>', '<script>', ' x=', '<!--'))
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(markup, (value) => {
      const seen = { tags: [], text: '' };
      const parser = new Parser({
        onopentag: (...tag) => seen.tags.push(tag.slice(0, 2)),
        ontext: (text) => (seen.text += text),
      });
      parser.end(html`<p title="${value}">${[value]}</p>`.markup);
      expect(seen).toEqual({ tags: [['p', { title: value }]], text: value });
    }),
  );
});

it("keeps a terminal report's emphasis, and escapes its text", () => {
  expect(html`${typeset('\x1b[1m\x1b[31m<94%\x1b[39m\x1b[22m risk')}`.markup).toContain(
    '<span class="bold red">&#60;94%</span><span class="bold "></span> risk',
  );
});
