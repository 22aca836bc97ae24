import { shortened } from './output';

it('marks a cut, so that a part of a number is not taken for the whole', () => {
  expect(shortened('lactate 12.5', 10)).toBe('lactate 1…');
  expect(shortened('lactate 12', 10)).toBe('lactate 12');
});
