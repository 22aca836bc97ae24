import { printable } from './text';

it('keeps text and layout, and disarms escapes and reordering marks', () => {
  expect(printable('µg\t😀\r\nok')).toBe('µg\t😀\nok');
  expect(printable('a\x1b[2J\x9b\r\u202e\ud800')).toBe('a\ufffd[2J\ufffd\ufffd\ufffd\ufffd');
});
