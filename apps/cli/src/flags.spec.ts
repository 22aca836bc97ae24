import { isoTime } from './flags';

it('reads a date as the time of day that the flag gives it, and a time in its zone', () => {
  expect(isoTime('2028-02-29', '23:59:59.999').toISOString()).toBe('2028-02-29T23:59:59.999Z');
  expect(isoTime('2026-03-01 00:30+01:00', '00:00').toISOString()).toBe('2026-02-28T23:30:00.000Z');
});

it.each(['2026-02-30', '2026-04-31T08:00Z', '2026-13-01', 'yesterday'])('refuses %s', (text) => {
  expect(() => isoTime(text, '00:00')).toThrow('Expected an ISO time');
});
