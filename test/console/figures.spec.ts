import { formatRisk } from '../../apps/console/src/format';
import { noteText } from '../../apps/console/src/note-text';
import { covering } from '../../apps/console/src/ward/windows';
import { withoutCommands } from '../../apps/console/src/without-commands';

it('never rounds a risk up into a band that it has not reached', () => {
  expect([0.296, 0.29999, 0.3, 0.304, 0.0997, 0.196].map((risk) => formatRisk(risk))).toEqual([
    '29.6%',
    '29.9%',
    '30%',
    '30%',
    '9.9%',
    '20%',
  ]);
  expect(formatRisk(0.196, [0, 0.2])).toBe('19.6%');
});

it.each([
  ['the fewest windows', [24, 30, 48, 72, 96, 120, 144], 100, [48, 96, 144]],
  ['none while the stay holds all its values', [24, 48], 0, []],
  ['what there is, across a gap', [24, 200], 300, [24, 200]],
  ['none from before a transfer started the hours again', [24, 48, 24, 40, 72], 30, [40]],
])("reads a stay's earlier values from %s", (_, hours, until, read) => {
  const sittings = hours.map((hour) => ({ deliberationId: String(hour), hour, trigger: 'hour' as const }));
  expect(covering(sittings, until).map(({ hour }) => hour)).toEqual(read);
});

it.each([
  ['a.csv: either may come first. Pass --date-order dmy or --date-order mdy', 'a.csv: either may come first'],
  ['It timed out. Raise llm.timeoutSeconds, then run `consilium retry`.', 'It timed out. Raise llm.timeoutSeconds.'],
  ['Two columns are the hour: rename one, or map it with --mapping', 'Two columns are the hour: rename one'],
  [
    'The bundle has no head (`train --panel-only` fits one), so the experts decide.',
    'The bundle has no head, so the experts decide.',
  ],
  ['Case a--bcd has the value "--" (twice).', 'Case a--bcd has the value "--" (twice).'],
])('leaves advice on commands out of: %s', (told, shown) => {
  expect(withoutCommands(told)).toBe(shown);
});

it.each([
  ['Set aside 1 heart_rate value as impossible', 'Set aside 1 heart rate value as impossible'],
  ['Derived 2 gcs_total values from its parts', 'Derived 2 Glasgow Coma Scale values from its parts'],
  ['line 3 ("ph high" is not a value of ph)', 'line 3 ("ph high" is not a value of pH)'],
  ['Left out 1 unknown column: pao2_venous', 'Left out 1 unknown column: pao2_venous'],
])('words the note "%s" with labels', (warning, shown) => {
  expect(noteText(warning)).toBe(shown);
});
