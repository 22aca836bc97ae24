import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeWithModel } from '#test/knowledge-models';
import { noProgress } from '../progress';
import { type EncoderSetting, knowledgeSettingsSchema } from '../pure';
import { KNOWN_ENCODERS } from './known-models';
import { Models } from './models';

// Made by fixtures/make_reference.py.
const reference = JSON.parse(readFileSync(join(__dirname, 'fixtures', 'reference.json'), 'utf8'));
const texts: string[] = reference.texts;

const models = new Models(knowledgeSettingsSchema.parse({ offline: true, reranker: 'ms-marco' }), noProgress);
afterAll(() => models.close());

const load = async (setting: EncoderSetting) => models.encoder((await models.chooseEncoder(setting)).pin!);

async function expectReference(name: string, embed: (text: string) => Promise<Float32Array>) {
  const vectors = await Promise.all(texts.map(embed));
  expect(vectors.map((vector) => [...vector.slice(0, 24)])).toEqual(
    reference[name].map((vector: number[]) => vector.map((value) => expect.closeTo(value, 4))),
  );
}

describeWithModel('MiniLM against sentence-transformers', { encoder: 'minilm' }, () => {
  it('gives the same vectors, for odd characters and cut texts too', async () => {
    const encoder = await load('minilm');
    await expectReference('minilm', (text) => encoder.passage({ title: '', text }));
  });

  it('gives a text the very same vector among others as alone', async () => {
    const encoder = await load('minilm');
    const [amongOthers] = await Promise.all(texts.slice(0, 2).map((text) => encoder.query(text)));
    expect(await encoder.query(texts[0]!)).toEqual(amongOthers);
  });

  it("agrees under MedCPT's recipe, with a query prefix as bge has", async () => {
    const { model, revision } = KNOWN_ENCODERS.get('minilm')!;
    const details = { model, queryModel: model, revision, maxTokens: 256, queryPrefix: 'Find passages: ' };
    const encoder = await load({ like: 'medcpt', ...details });
    await expectReference('firstToken', (text) => encoder.query(text));
    await expectReference('firstTokenOfPair', (text) => encoder.passage({ title: reference.title, text }));
  });
});

describeWithModel('an exported e5 against sentence-transformers', { encoder: 'e5-small' }, () => {
  it('gives the same vectors for queries and passages', async () => {
    const encoder = await load('e5-small');
    await expectReference('e5Queries', (text) => encoder.query(text));
    await expectReference('e5Passages', (text) => encoder.passage({ title: '', text }));
  });
});

describeWithModel('the cross-encoder against sentence-transformers', { reranker: 'ms-marco' }, () => {
  it('gives the same scores', async () => {
    const reranker = await models.reranker((await models.chooseReranker()).pin!);
    const scores = texts.map((text) => reranker.score('what is septic shock', { title: reference.title, text }));
    expect(await Promise.all(scores)).toEqual(reference.reranker.map((score: number) => expect.closeTo(score, 3)));
  });
});
