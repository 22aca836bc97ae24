import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { packageFile } from '#platform/package-files';
import { referencePages } from './pages';
import { settingsOf } from './settings';

const read = (path) => readFileSync(packageFile(path), 'utf8');
const anchorsOf = (text) =>
  [...text.matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

describe('the manual', () => {
  it('has the pages that `npm run reference` would write', async () => {
    for (const [path, text] of await referencePages()) expect(read(path)).toBe(text);
  });

  it('says what every setting means', () => {
    expect(settingsOf().flatMap(({ path, shape }) => (shape.description ? [] : path.join('.')))).toEqual([]);
  });

  it('links only to files and headings that exist', () => {
    const pages = readdirSync(packageFile('docs'), { recursive: true }).filter((file) => file.endsWith('.md'));
    const broken = ['README.md', ...pages.map((file) => join('docs', file))].flatMap((page) =>
      [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(([link, file, anchor]) => {
        const target = file ? join(dirname(page), file) : page;
        const exists = existsSync(packageFile(target)) && (!anchor || anchorsOf(read(target)).includes(anchor));
        return exists ? [] : `${page}: ${link}`;
      }),
    );
    expect(broken).toEqual([]);
  });
});
