import { estimateTokensIn } from './chunk';
import { prepareFile } from './prepare-file';

const prepare = (name: string, content: string | Buffer) =>
  prepareFile(`/private/${name}`, Buffer.from(content), { tokens: 200, overlap: 0, tokensIn: estimateTokensIn });
const read = async (name: string, content: string | Buffer) =>
  (await prepare(name, content)).passages.map(({ title, text, source }) => [title, text, source]);

function pdfOf(pages: string[][]): string {
  const objects = pages.flatMap((lines, page) => {
    const stream = `BT /F 12 Tf 72 720 Td 14 TL ${lines.map((line) => `(${line}) Tj T*`).join(' ')} ET`;
    return [
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F 3 0 R >> >> /Contents ${5 + 2 * page} 0 R >>`,
      `<< /Length ${stream.length} >>\nstream\n${stream}\nendstream`,
    ];
  });
  const kids = pages.map((_, page) => `${4 + 2 * page} 0 R`).join(' ');
  const head = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Kids [${kids}] /Count ${pages.length} >>`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
  ];
  const body = [...head, ...objects].map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join('');
  return `%PDF-1.4\n${body}trailer\n<< /Root 1 0 R >>\n%%EOF`;
}

describe('reading documents', () => {
  it('reads Markdown by heading, with its front matter', async () => {
    const markdown =
      '---\nsource: A book\ntags: [Renal]\n---\n# Kidney\nSee **this** [link](http://x).\n## Care\n```\n# not a heading\n```';
    expect(await read('a.md', markdown)).toEqual([
      ['Kidney', 'See this link.', 'A book'],
      ['Kidney: Care', '# not a heading', 'A book'],
    ]);
    expect((await prepare('a.md', markdown)).passages[0]!.tags).toEqual(['renal']);
  });

  it('reads a page without its scripts and menus', async () => {
    const html =
      '<title>Blood</title><nav><h2>Menu</h2></nav><script>x()</script><h2>Counts</h2><p>Under 50&times;10<sup>9</sup>/L<p>Bl<b>ee</b>ds.';
    expect(await read('a.html', html)).toEqual([['Blood: Counts', 'Under 50×10^9/L\nBleeds.', 'a.html']]);
  });

  it('reads a PDF by page, without running heads, and with sentences whole', async () => {
    const pages = [
      ['Handbook', 'Tremor is rhyth-', 'mic and it', '1'],
      ['Handbook', 'stops in sleep. Chorea flows.', '2'],
      ['Handbook', 'Tics are brief.', '3'],
    ];
    expect(await read('movement_disorders.pdf', pdfOf(pages))).toEqual([
      ['movement disorders', 'Tremor is rhythmic and it stops in sleep.', 'movement_disorders.pdf, page 1'],
      ['movement disorders', 'Chorea flows.', 'movement_disorders.pdf, page 2'],
      ['movement disorders', 'Tics are brief.', 'movement_disorders.pdf, page 3'],
    ]);
  });

  it('reads each spelling of MedQuAD, and leaves out the questions', async () => {
    const usual =
      '<Document url="u"><Focus>Tics</Focus><QAPair pid="2"><Question>Why?</Question><Answer>A &amp; B.</Answer></QAPair></Document>';
    const other = usual
      .replaceAll('Document', 'doc')
      .replaceAll('Focus', 'doctitle-focus')
      .replaceAll('QAPair', 'pair')
      .replaceAll('Answer', 'answer');
    for (const xml of [usual, other])
      expect(await read('a.xml', xml)).toEqual([['Tics', 'A & B.', 'u (MedQuAD, answer 2)']]);
  });

  it('keeps the good lines of JSON Lines, and names the bad ones', async () => {
    const { passages, problems } = await prepare(
      'a.jsonl',
      '{"title":"T","content":"Text."}\n\n{"title":"U"}\n{broken',
    );
    expect(passages).toMatchObject([{ title: 'T', text: 'Text.', source: 'a.jsonl, line 1' }]);
    expect(problems).toEqual(['line 3 has no text under "content"', 'line 4 is not a JSON object']);
  });

  it('reads text alike in any encoding, and drops what could steer a terminal', async () => {
    const text = 'Ménière’s\r\ndisease.\x1b[0m\x07';
    const saved = [
      text,
      `\ufeff${text}`,
      Buffer.from(`\ufeff${text}`, 'utf16le'),
      Buffer.from(text.replace('’', '\x92'), 'latin1'),
    ];
    for (const bytes of saved) expect(await read('ear.txt', bytes)).toEqual([['ear', 'Ménière’s disease.', 'ear.txt']]);
  });

  it.each([
    ['a.pdf', 'not a PDF', 'not a readable PDF'],
    ['a.pdf', pdfOf([[]]), 'no text layer'],
    ['a.txt', '\x01\x02\0\0', 'binary'],
    ['a.txt', ' \n', 'holds no text'],
    ['a.xml', '<Document><Focus>', 'not well-formed'],
    ['a.xml', '<svg/>', 'its root is <svg>'],
    ['a.docx', 'x', 'does not end in .md'],
  ])('says why %s cannot be read (%#)', async (name, content, cause) => {
    await expect(prepare(name, content)).rejects.toThrow(cause);
  });
});
