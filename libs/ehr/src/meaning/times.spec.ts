import { parseTime, parseTimestamp } from './times';

const iso = (text: string, conventions = {}) => {
  const moment = parseTimestamp(text, 'line 2', conventions)?.moment;
  return moment && new Date(moment.ms).toISOString().slice(0, 19) + (moment.local ? '' : 'Z');
};

it.each([
  [
    '2024-03-14T15:05:00',
    '2024-03-14 15:05',
    '2024/3/14 15:05:00',
    '14/03/2024 15:05',
    '3/14/24 3:05 PM',
    '14.03.2024 15.05',
  ],
  ['14-Mar-2024 15:05', 'Thursday, March 14, 2024 at 3:05 p.m.', '14MAR2024:15:05:00', '202403141505', '45365.628472'],
])('reads local times: %s and others', (...texts) => {
  for (const text of texts) expect([text, iso(text)]).toEqual([text, '2024-03-14T15:05:00']);
});

it('reads zones, in every spelling', () => {
  const texts = [
    '2024-03-30T15:05:00Z',
    '2024-03-30T20:35+05:30',
    '2024-03-30 11:05:00 -0400',
    '20240330160500+0100',
    '2024-03-30 17:05:00+02',
    '1711811100',
  ];
  for (const text of texts) expect([text, iso(text)]).toEqual([text, '2024-03-30T15:05:00Z']);
});

it('counts real hours across a change of the clocks', () => {
  const at = (text: string) => parseTime(text, '', { timezone: 'Europe/Berlin' })!.moment.ms;
  expect((at('2024-03-31 06:00') - at('2024-03-31 00:00')) / 3_600_000).toBe(5);
});

it('never guesses between day and month', () => {
  expect(() => iso('01/02/2024 10:00')).toThrow(/line 2.*01\/02\/2024.*--date-order/);
  expect(iso('01/02/2024 10:00', { dateOrder: 'dmy' })).toBe('2024-02-01T10:00:00');
  expect(iso('01/02/2024 10:00', { dateOrder: 'mdy' })).toBe('2024-01-02T10:00:00');
});

it.each([
  '2023-02-29T10:00:00Z',
  '2024-13-01 10:00',
  '2024-03-01 25:00',
  '2024-03-01 10:61',
  '2024-03-01 13:00 PM',
  '2024-03-01 10:00 EST',
  '12',
])('refuses %s', (text) => expect(iso(text)).toBeUndefined());
