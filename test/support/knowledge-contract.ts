import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { KnowledgeBase, openStore, type SourceFile } from '#knowledge';
import { type CorpusPin, knowledgeSettingsSchema } from '#knowledge/pure';
import { scratchFolder } from './data-folder';
import { tinyEncoder, tinyReranker } from './knowledge-models';

export const file = (path: string, text: string): SourceFile => ({ path, read: async () => Buffer.from(text) });
export const note = (title: string, text: string, tags = '') =>
  file(`/notes/${title}.md`, `---\ntitle: ${title}\ntags: [${tags}]\n---\n${text}`);

export const NOTES = [
  note('Kidney', 'Creatinine rises when the kidney fails.', 'nephrology'),
  note('Epilepsy', 'A seizure that lasts five minutes needs a benzodiazepine.', 'neurology'),
  note('Stroke', 'A stroke within the window is treated with alteplase.', 'neurology'),
  note('Parkinson', 'Rest tremor and rigidity are treated with levodopa.'),
];

/** A new, empty store: the `elasticsearch` settings that reach it, or none for the embedded one. */
export type NewStore = () => object;

/** What every store must do. Each `open()` is another process's view of the same store. */
export function describeKnowledgeContract(name: string, newStore: NewStore): void {
  describe(`the knowledge base on ${name}`, () => {
    const encoder = tinyEncoder();
    const opened: KnowledgeBase[] = [];
    let [elasticsearch, folder] = [{}, ''];
    let warnings: string[] = [];

    beforeEach(() => {
      [elasticsearch, folder, warnings] = [newStore(), scratchFolder(), []];
    });
    afterEach(() => Promise.all(opened.splice(0).map((base) => base.close())));

    async function open(overrides: object = {}, starterText = 'Lactate rises in shock.') {
      const starterFolder = scratchFolder();
      writeFileSync(join(starterFolder, 'lactate.md'), `# Lactate\n${starterText}`);
      const defaults = {
        encoder: 'none',
        reportEncoder: 'none',
        indexers: 1,
        modelsDir: scratchFolder(),
        offline: true,
      };
      const settings = knowledgeSettingsSchema.parse({ ...defaults, elasticsearch, ...overrides });
      const base = new KnowledgeBase({
        settings,
        store: await openStore(settings.elasticsearch, folder),
        starterFolder,
      });
      opened.push(base);
      return base;
    }
    const addText = (base: KnowledgeBase, files: SourceFile[], corpus = 'notes') =>
      base.editor.addText(corpus, files, (line) => warnings.push(line));
    const add = async (base: KnowledgeBase, files: SourceFile[]) =>
      base.editor.fillVectors((await addText(base, files)).corpus!);
    const titles = async (base: KnowledgeBase, query: string, pin?: CorpusPin, tags?: string[]) =>
      (await base.search(pin ?? (await base.pin(['notes'])), { query, limit: 10, tags })).map(({ title }) => title);

    it('finds passages by their stemmed words, with a source, and takes any query as plain text', async () => {
      const base = await open();
      await addText(base, NOTES);
      expect(await base.search(await base.pin(['notes']), { query: 'Seizures lasting', limit: 3 })).toEqual([
        {
          id: expect.stringMatching(/^[0-9a-f]{12}$/),
          corpus: 'notes',
          title: 'Epilepsy',
          text: 'A seizure that lasts five minutes needs a benzodiazepine.',
          source: 'Epilepsy.md',
          score: expect.any(Number),
        },
      ]);
      expect(await titles(base, 'title:* OR "alteplase" \\ {')).toEqual(['Stroke']);
      expect(await titles(base, 'the of ?')).toEqual([]);
      expect(await titles(base, `levodopa ${Array.from({ length: 3000 }, (_, n) => `w${n}`).join(' ')}`)).toEqual([
        'Parkinson',
      ]);
    });

    it('weighs a term by its rarity over all the chosen corpora, and breaks ties by id', async () => {
      const base = await open();
      await addText(base, [note('G', 'common filler'), note('B', 'rare filler')]);
      await addText(
        base,
        ['C', 'D', 'E', 'F'].map((title) => note(title, 'common filler')),
        'more',
      );
      const [first, ...tied] = await base.search(await base.pin(['notes', 'more']), { query: 'common rare', limit: 9 });
      expect(first!.title).toBe('B');
      expect(tied.map(({ id }) => id)).toEqual(tied.map(({ id }) => id).sort());
      expect(tied).toHaveLength(5);
      await expect(base.pin(['nope'])).rejects.toThrow(
        'There is no corpus named nope. The corpora are: starter, more, notes',
      );
    });

    it('searches by keyword while vectors are missing, resumes them, and then finds by meaning', async () => {
      const base = await open({ encoder });
      const fillers = Array.from({ length: 70 }, (_, n) => note(`Filler ${n}`, `stroke ${n}`));
      const corpus = (await addText(base, [...NOTES, ...fillers])).corpus!;
      let batches = 0;
      const model = await base.models.encoder((await base.models.chooseEncoder(encoder)).pin!);
      const interrupted = base.store.fillVectors(corpus, async (passages) => {
        if (batches++ > 0) throw new Error('killed');
        return Promise.all(passages.map((passage) => model.passage(passage)));
      });
      await expect(interrupted).rejects.toThrow('killed');
      const early = await base.pin(['notes']);
      expect(early).toMatchObject({
        method: 'bm25',
        warnings: [expect.stringContaining('does not have all its vectors')],
      });
      expect(await titles(base, 'creatinine', early)).toEqual(['Kidney']);
      expect(await titles(base, 'renal', early)).toEqual([]);

      expect(await base.editor.fillVectors(corpus)).toBe(10);
      const pin = await base.pin(['notes']);
      expect(pin).toMatchObject({ method: 'hybrid', warnings: [] });
      expect((await titles(base, 'renal'))[0]).toBe('Kidney');
      expect((await titles(base, 'convulsion', { ...pin, method: 'dense' }))[0]).toBe('Epilepsy');
      expect(await titles(base, 'levodopa')).toContain('Parkinson');
    });

    it('keeps to the asked tags and untagged documents, and reranks', async () => {
      const base = await open({ encoder, reranker: tinyReranker() });
      await add(base, NOTES);
      const { reranker: _reranker, ...pin } = await base.pin(['notes']);
      expect(await titles(base, 'kidney stroke', pin, ['nephrology'])).toEqual(['Kidney', 'Parkinson']);
      expect(await titles(base, 'kidney', undefined, ['nephrology'])).toEqual(['Parkinson', 'Kidney']);
    });

    it('changes nothing for a file that it holds, and computes only the vectors of a changed one', async () => {
      const base = await open({ encoder });
      expect(await add(base, NOTES)).toBe(4);
      const [before] = await base.store.list();
      const moved = { ...NOTES[0]!, path: '/elsewhere/copy.md' };
      expect(await addText(base, [...NOTES, moved])).toEqual({ corpus: before, added: 0, unchanged: 5, bad: 0 });
      expect(await add(base, [note('Stroke', 'A stroke is treated with tenecteplase.')])).toBe(1);
      expect(await base.store.list()).toMatchObject([{ passages: 4, fileCount: 4 }]);
      const pin = await base.pin(['notes']);
      expect(await titles(base, 'alteplase', { ...pin, method: 'bm25' })).toEqual([]);
      expect((await titles(base, 'convulsion', pin))[0]).toBe('Epilepsy');
    });

    it('loses nothing when files trade their names', async () => {
      const base = await open();
      await addText(base, [file('/1.md', '# Tics\nBrief.'), file('/2.md', '# Chorea\nFlowing.')]);
      await addText(base, [file('/1.md', '# Chorea\nFlowing.'), file('/2.md', '# Tics\nBrief.')]);
      await base.editor.remove('notes', (path) => path === '/1.md');
      expect(await titles(base, 'brief flowing')).toEqual(['Tics']);
    });

    it('keeps a pinned version searchable until it is pruned, and never substitutes another', async () => {
      const base = await open();
      await addText(base, NOTES);
      const pin = await base.pin(['notes']);
      expect(await base.editor.remove('notes', (path) => path.includes('Stroke'))).toBe(1);
      expect(await titles(base, 'alteplase')).toEqual([]);
      expect(await titles(await open(), 'alteplase', pin)).toEqual(['Stroke']);

      expect(await base.editor.prune('notes')).toBe(1);
      await expect(titles(await open(), 'alteplase', pin)).rejects.toThrow(
        /Version \w+ of corpus notes is not in this store/,
      );
      expect(await titles(await open(), 'levodopa')).toEqual(['Parkinson']);
      await base.editor.remove('notes');
      expect(await base.store.list()).toEqual([]);
    });

    it('refuses an index built with another encoder, until it is reindexed', async () => {
      await add(await open({ encoder }), NOTES);
      const other = await open({ encoder: tinyEncoder(2, 12) });
      const refusal = /Corpus notes was indexed with the encoder .* run: consilium corpus reindex notes/;
      await expect(other.pin(['notes'])).rejects.toThrow(refusal);
      await expect(addText(other, [note('New', 'text')])).rejects.toThrow(refusal);
      expect(await other.editor.fillVectors(await other.editor.changeEncoder('notes'))).toBe(4);
      expect((await titles(other, 'renal'))[0]).toBe('Kidney');
    });

    it('loses no file when several writers add at once, and names a bad one', async () => {
      const writers = await Promise.all(NOTES.map(() => open()));
      await Promise.all(writers.map((base, n) => addText(base, [NOTES[n]!, file(`/bad${n}.jsonl`, '{')])));
      expect(await writers[0]!.store.list()).toMatchObject([{ name: 'notes', fileCount: 4, passages: 4 }]);
      expect(await titles(writers[0]!, 'creatinine seizure alteplase levodopa')).toHaveLength(4);
      expect(warnings).toContain('Skipped /bad0.jsonl: line 1 is not a JSON object');
    });

    it('has the starter corpus with no set-up, for a replica of any release that finds it stored', async () => {
      const [first, second] = await Promise.all([open({ encoder }), open({ encoder })]);
      const [pin, same] = await Promise.all([first.pin([]), second.pin([])]);
      expect(same).toEqual(pin);
      const upgraded = await open({}, 'Other words.');
      expect(await upgraded.search(pin, { query: 'shock', limit: 1 })).toMatchObject([
        { text: 'Lactate rises in shock.' },
      ]);
    });

    it('rebuilds a lost starter corpus only from the very notes that were pinned', async () => {
      const pin = await (await open()).pin([]);
      [elasticsearch, folder] = [newStore(), scratchFolder()];
      await expect(titles(await open({}, 'Other words.'), 'shock', pin)).rejects.toThrow('is not in this store');
      expect(await titles(await open(), 'shock', pin)).toEqual(['Lactate']);
    });
  });
}
