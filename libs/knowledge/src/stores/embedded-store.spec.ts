import { readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { scratchFolder } from '#test/data-folder';
import { describeKnowledgeContract } from '#test/knowledge-contract';
import { innerProduct, innerProducts } from '../vectors';
import { manifestOf } from './corpus-store';
import { EmbeddedStore } from './embedded-store';
import { buildSegment, scoreKeywords, Segment } from './segment';

describeKnowledgeContract('files', () => ({}));

const passage = (text: string, row: number) => ({ id: `p${row}`, file: 'f', title: '', text, source: '', tags: [] });

describe('the embedded store', () => {
  async function stored() {
    const root = scratchFolder();
    const store = new EmbeddedStore(root);
    const files = [{ path: 'a', content: 'c', chunking: '', key: 'f', passages: 3 }];
    const manifest = manifestOf('notes', files, { id: 'e', name: 'e', dimensions: 2 });
    await store.write(manifest, ['one', 'two', 'three'].map(passage));
    const only = (kind: string) => join(root, 'notes', kind, readdirSync(join(root, 'notes', kind))[0]!);
    return { store, manifest, only, scope: { corpora: [manifest], terms: ['two'], tags: [], limit: 3 } };
  }

  it('computes again a vector that a crash left half written', async () => {
    const { store, manifest, only, scope } = await stored();
    const embed = jest.fn(async (passages) => passages.map(({ text }: any) => Float32Array.of(text.length, 1)));
    await store.fillVectors(manifest, embed);
    truncateSync(only('vectors'), statSync(only('vectors')).size - 3);
    expect(await store.countVectors(manifest)).toBe(2);
    await expect(store.searchVectors(scope, Float32Array.of(1, 0))).rejects.toThrow('lacks some vectors');
    await store.fillVectors(manifest, embed);
    expect(embed.mock.lastCall![0]).toMatchObject([{ text: 'three' }]);
    expect((await store.searchVectors(scope, Float32Array.of(1, 0)))[0]).toMatchObject({ text: 'three', score: 5 });
  });

  it('refuses a later format and a damaged file, by name', async () => {
    const { store, only, scope } = await stored();
    const segment = only('segments');
    writeFileSync(segment, readFileSync(segment, 'utf8').replace('"format":1', '"format":2'));
    await expect(store.searchKeywords(scope)).rejects.toThrow(`${segment} has index format 2`);
    truncateSync(segment, 10);
    await expect(store.searchKeywords(scope)).rejects.toThrow(`${segment} is missing or damaged`);
  });

  it('scores by the BM25 formula, however the passages fall into segments', () => {
    const passages = ['ion ion gate', 'gate', 'pump ion pump pump'].map(passage);
    const scores = (cut: number) => {
      const segments = [passages.slice(0, cut), passages.slice(cut)].map((part) => new Segment(buildSegment(part)));
      return scoreKeywords(segments, ['ion']).flatMap((part) => [...part]);
    };
    expect(scores(1)[0]).toBeCloseTo((Math.log(1 + 1.5 / 2.5) * 2) / (2 + 1.2 * (0.25 + (0.75 * 3) / (8 / 3))), 12);
    expect(scores(1)[1]).toBe(0);
    expect(scores(2)).toEqual(scores(1));
  });

  it('gives a row the same inner product wherever it lies', () => {
    const vector = fc.float32Array({ minLength: 5, maxLength: 5, min: -9, max: 9, noNaN: true });
    fc.assert(
      fc.property(vector, fc.array(vector, { maxLength: 11 }), (query, rows) => {
        const products = innerProducts(query, Float32Array.from(rows.flatMap((row) => [...row])));
        expect([...products]).toEqual(rows.map((row) => innerProduct(query, row)));
      }),
    );
  });
});
