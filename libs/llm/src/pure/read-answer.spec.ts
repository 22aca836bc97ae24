import fc from 'fast-check';
import { z } from 'zod';
import { readAnswer, readText } from './read-answer';

const schema = z.object({ vote: z.enum(['low', 'high']), why: z.string() });
const JSON_ANSWER = '{"vote":"high","why":"lactate"}';
const result = (content, fields = {}) => ({
  content,
  finishReason: 'stop',
  usage: { prompt: 9, completion: 9 },
  ...fields,
});
const read = (content, fields?) => readAnswer(result(content, fields), schema);

describe('an answer as models write it', () => {
  it.each([
    ['a fence', `\`\`\`json\n${JSON_ANSWER}\n\`\`\``],
    ['chatter', `Sure! Here's my "opinion":\n${JSON_ANSWER}\nLet me know {if} that helps.`],
    ['reasoning with a draft', `<think>Maybe {"vote":"low","why":"age"}? No.</think>\n${JSON_ANSWER}`],
    ['reasoning with no opening tag', `Maybe {"vote":"low" hmm</think>${JSON_ANSWER}`],
    ["Gemini's thought tags", `<thought>{"vote":"low","why":"age"}</thought>${JSON_ANSWER}`],
    ['an echo of the format first', `Format: {"vote": "low|high", "why": "text"}\n${JSON_ANSWER}`],
    ['the same answer twice', `${JSON_ANSWER}\n${JSON_ANSWER}`],
    ['a byte order mark and odd spaces', '\ufeff{\u00a0"vote":\u200b"high",\r\n"why":"lactate"}'],
    ['typographic quotes', '{“vote”: “high”, “why”: “lactate”}'],
    ['a trailing comma', '{"vote":"high","why":"lactate",\n}'],
    ['a list of one', `[${JSON_ANSWER}]`],
    ['a field that nobody asked for', '{"vote":"high","why":"lactate","note":{"a":1}}'],
    ['a leaked end token', `${JSON_ANSWER}<|im_end|>`],
  ])('is read through %s', (_, content) => {
    expect(read(content)).toEqual({ answer: { vote: 'high', why: 'lactate' } });
  });

  it.each([
    ['a raw line break', 'a\nb', 'a\nb'],
    ['a NUL', 'a\u0000b', 'a\u0000b'],
    ['a lone backslash', String.raw`FiO2 \ge 0.6`, String.raw`FiO2 \ge 0.6`],
    ['an escaped apostrophe', String.raw`patient\'s`, "patient's"],
    ['a closing tag', 'wrote </think> here', 'wrote </think> here'],
  ])('keeps the text of a string that holds %s', (_, written, why) => {
    expect(read(`{"vote":"low","why":"${written}"}`)).toEqual({ answer: { vote: 'low', why } });
  });

  it('never changes a valid answer, whatever its strings hold', () => {
    const awkward = fc.string({
      unit: fc.constantFrom('{', '}', '"', '\\', ',', ']', '“', '”', '```', '−', '\n', '\u00a0', 'é', '</think>'),
    });
    fc.assert(
      fc.property(awkward, fc.constantFrom('', 'Here:\n```json\n', '<think>hm</think>'), (why, before) => {
        expect(read(before + JSON.stringify({ vote: 'low', why }))).toEqual({ answer: { vote: 'low', why } });
      }),
    );
  });
});

describe('an answer that cannot be trusted', () => {
  it('is never completed, wherever it was cut', () => {
    const whole = '{"vote":"high","why":"a } b","earlier":{"vote":"low","why":"c"}}';
    for (let length = 0; length < whole.length; length++)
      expect(read(whole.slice(0, length))).toHaveProperty('rejected');
  });

  it.each([
    ['was cut off, though it parses', JSON_ANSWER, { finishReason: 'length' }, /truncated at the output cap/],
    ['spent the cap on reasoning', null, { finishReason: 'length' }, /truncated at the output cap/],
    ['was filtered', JSON_ANSWER, { finishReason: 'content_filter' }, /content filter/],
    ['was interrupted', JSON_ANSWER, { finishReason: 'abort' }, /interrupted/],
    ['is a refusal', null, { refusal: 'No.' }, /refused/],
    ['is only reasoning', `<think>${JSON_ANSWER}`, {}, /empty/],
    ['is only in the reasoning field', '', { reasoning: JSON_ANSWER }, /empty/],
    ['is prose', 'The risk is high.', {}, /no JSON object/],
    ['is broken', '{"vote": high}', {}, /not valid JSON/],
    ['is two opinions', `${JSON_ANSWER} or {"vote":"low","why":"age"}`, {}, /several different/],
    ['takes itself back and breaks off', `${JSON_ANSWER} No, rather {"vote":"lo`, {}, /never closed/],
    ['takes itself back in broken JSON', `${JSON_ANSWER} No, rather {"vote": low}`, {}, /not valid JSON/],
    ['is outside the choices', '{"vote":"dire"}', {}, /^"vote" must be one of "low", "high"; "why" is missing$/],
  ])('is refused when it %s', (_, content, fields, reason) => {
    expect(read(content, fields)).toEqual({ rejected: expect.stringMatching(reason) });
  });

  it('is refused, and does not exhaust the stack, when a model repeats itself without end', () => {
    for (const unit of ['</think>', '{"a":', '[', '{}']) expect(read(unit.repeat(5000))).toHaveProperty('rejected');
  });
});

it('reads plain text without its reasoning', () => {
  expect(readText(result('<think>Be vague.</think>\n\nSince Monday.'))).toEqual({ answer: 'Since Monday.' });
});
