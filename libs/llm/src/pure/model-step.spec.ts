import fc from 'fast-check';
import { z } from 'zod';
import { scriptedModels } from '#test/scripted-model';
import { fitsContext } from './context-budget';
import { modelStep } from './model-step';
import { renderTemplate } from './template';

const schema = z.object({ why: z.string(), grade: z.int().min(1), vote: z.enum(['low', 'high']) });
const VALID = '{"why":"lactate","grade":2,"vote":"high"}';
const context = { deliberationId: 'd', usage: { prompt: 0, completion: 0, cost: 0, calls: 0 } };
const result = (content, fields = {}) => ({
  content,
  finishReason: 'stop',
  usage: { prompt: 9, completion: 9 },
  ...fields,
});

function stepWith(settings = {}, passages: string[] = []) {
  const messages = jest.fn((kept) => [
    { role: 'system' as const, content: 'You are a doctor.' },
    { role: 'user' as const, content: passages.slice(0, kept).join('\n') },
  ]);
  const step = modelStep({
    key: 'opinion',
    stage: 'consultation',
    role: 'doctor',
    models: scriptedModels(['doctor'], settings),
    messages,
    passages: passages.length,
    schema,
    decide: (answer, { passagesKept }) => [{ type: 'opinion', data: { ...answer, passagesKept } }],
  });
  return { step, messages };
}

const passagesOf = (words: number[]) => words.map((count) => 'sepsis '.repeat(count));

it('builds its prompt only when asked, and once', () => {
  const { step, messages } = stepWith();
  expect(messages).not.toHaveBeenCalled();
  expect(step.request).toBe(step.request);
  expect(messages).toHaveBeenCalledTimes(1);
});

// Recorded requests are derived again by `verify`, so an upgrade of zod must not change this.
it('writes the schema in a fixed form', () => {
  expect(stepWith().step.request.schema).toEqual({
    type: 'object',
    properties: {
      why: { type: 'string' },
      grade: { type: 'integer', minimum: 1 },
      vote: { type: 'string', enum: ['low', 'high'] },
    },
    required: ['why', 'grade', 'vote'],
    additionalProperties: false,
  });
});

describe('the context budget', () => {
  const small = { contextTokens: 1024, maxOutputTokens: 256 };

  it('drops the last passages, and tells the workflow how many are left', () => {
    const { step } = stepWith(small, passagesOf([100, 100, 100, 100]));
    expect(step.request.passagesKept).toBe(2);
    expect(step.decide(result(VALID), context)).toMatchObject([{ data: { passagesKept: 2 } }]);
  });

  it('holds for the first request and for any correction', () => {
    const words = fc.array(fc.integer({ min: 1, max: 150 }), { maxLength: 8 });
    fc.assert(
      fc.property(
        words,
        fc.nat(600),
        fc.nat(900).map((length) => '7'.repeat(length)),
        fc.constantFrom('stop', 'length'),
        (sizes, length, reason, finishReason) => {
          const { step } = stepWith(small, passagesOf(sizes));
          expect(fitsContext(step.request)).toBe(true);
          expect(fitsContext(step.amend!({ result: result('word '.repeat(length), { finishReason }), reason }))).toBe(
            true,
          );
        },
      ),
    );
  });

  it('shrinks when the server turns out to have cut the prompt', () => {
    const { step } = stepWith({}, passagesOf([9, 9, 9, 9, 9, 9]));
    const cut = result(VALID, { promptTruncated: true, passagesKept: 6 });
    expect(step.decide(cut, context)).toEqual({ rejected: expect.stringContaining('llm.contextTokens') });
    expect(step.amend!({ result: cut, reason: '' }).passagesKept).toBe(2);
  });
});

it('shows the model its refused answer, the reason and the schema, after the unchanged prompt', () => {
  const { step } = stepWith();
  const again = step.amend!({ result: result('<think>hm</think>{"vote":"dire"}'), reason: 'bad vote' });
  expect(again.messages).toEqual([
    ...step.request.messages,
    { role: 'assistant', content: '{"vote":"dire"}' },
    { role: 'user', content: expect.stringMatching(/bad vote.*"enum":\["low","high"\]/s) },
  ]);
});

describe('a prompt template', () => {
  it('treats values as data', () => {
    expect(renderTemplate('{{ a }} and {{b}}', { a: '{{b}} $&', b: 0 })).toBe('{{b}} $& and 0');
  });

  it.each(['missing', 'constructor'])('names the placeholder {{%s}}, which has no value', (name) => {
    expect(() => renderTemplate(`{{${name}}}`, { a: 1 })).toThrow(`no value for {{${name}}}`);
  });
});
