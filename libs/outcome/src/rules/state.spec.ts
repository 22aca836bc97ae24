import fc from 'fast-check';
import { isNews, withReport, type OutcomeState } from './state';

const take = (state: OutcomeState, statement, receivedAt: number) =>
  isNews(state, statement) ? withReport(state, { ...statement, receivedAt }) : state;
const after = (...statements: object[]) =>
  statements.reduce<OutcomeState>(take, { caseId: 'c', names: {}, reports: [] });
const [stated, disposition, indicator] = ['stated', 'disposition', 'indicator'].map(
  (basis) => (died?: boolean, issued?: number) => ({ basis, died, issued }),
);

it.each([
  ['a correction', [stated(true), stated(false)], false],
  ['a correction taken back', [stated(true), stated(false), stated(true)], true],
  [
    "a person's correction, though the feed repeats itself",
    [disposition(true), stated(false), disposition(true)],
    false,
  ],
  ['a discharge alive, whatever death is indicated later', [disposition(false), indicator(true)], false],
  [
    'a correction, though the topic brings the first word again',
    [stated(true, 0), stated(false), stated(true, 0)],
    false,
  ],
  ['a death indicated alone', [indicator(true)], true],
  ['the newer of two messages that came out of order', [disposition(false, 2), disposition(true, 1)], false],
  ['nothing after a cancelled discharge', [disposition(true), disposition()], undefined],
  ["a person's word after a cancelled discharge", [stated(true), disposition(false), disposition()], true],
  ['nothing after a withdrawal', [indicator(true), disposition(true), stated()], undefined],
])('lets stand %s', (_, statements, died) => {
  expect(after(...statements).outcome?.died).toBe(died);
});

it('counts an outcome as known from its first report, or from the first after a withdrawal', () => {
  expect(after(stated(true), stated(false)).outcome).toMatchObject({ knownAt: 0, changedAt: 1 });
  expect(after(stated(true), stated(), stated(false)).outcome).toMatchObject({ knownAt: 2 });
});

it("takes each withdrawal, since the case's encounter may have got an outcome meanwhile, but no message twice", () => {
  expect(after(stated(), stated()).reports).toHaveLength(2);
  expect(after(stated(undefined, 5), stated(undefined, 5)).reports).toHaveLength(1);
});

it('never takes any other statement twice in a row, and always follows a person', () => {
  const statement = fc.record({
    basis: fc.constantFrom('stated', 'disposition', 'indicator'),
    died: fc.constantFrom(true, false, undefined),
  });
  const property = fc.property(fc.array(statement), statement, (earlier, last) => {
    const state = after(...earlier, last);
    expect(isNews(state, last as never)).toBe(last.basis === 'stated' && last.died === undefined);
    if (last.basis === 'stated') expect(state.outcome?.died).toBe(last.died);
  });
  fc.assert(property, { seed: 18 });
});
