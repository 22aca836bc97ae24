import { plural } from '#ehr/pure';
import { ECE_NOTE, groupSection, percent, signed, signedInterval, type Section } from '#evaluation/pure';
import type { Plan } from './backtest';
import type { BacktestReport, Move } from './comparison';

const MOST_MOVES_SHOWN = 20;

export function planText({ results, untouched, done, calls: { expected, withEveryRound } }: Plan): string {
  const bound = withEveryRound > expected ? `, or ${withEveryRound} if every panel sits for all its rounds` : '';
  return [
    `${plural(results, 'result')}: ${results - untouched - done} to deliberate again, ${done} done already, ${untouched} untouched by the change.`,
    expected > 0 ? `That will take about ${plural(expected, 'model call')}${bound}.` : 'That will take 0 model calls.',
  ].join(' ');
}

function bandSection({ counts, bandChanges }: BacktestReport): Section {
  return {
    title: 'Bands',
    notes: [`${counts.changedBand} of ${plural(counts.stays, 'stay')} changed band.`],
    rows: [
      ['Served', 'Under the change', 'Stays', 'Died', 'Survived', 'No outcome yet'],
      ...bandChanges.map(({ from, to, stays, died, survived }) => [
        from,
        from === to ? 'the same' : to,
        ...[stays, died, survived, stays - died - survived].map(String),
      ]),
    ],
  };
}

function accuracySections({ accuracy, counts }: BacktestReport): Section[] {
  if (!accuracy) return [];
  const { before, after, difference } = accuracy;
  const groups = [
    { name: 'served', ...before },
    { name: 'under the change', ...after },
  ];
  const metrics = [difference.auroc, difference.auprc, difference.brier, difference.calibrationError];
  return [
    groupSection('Accuracy', groups, [
      `${counts.scored} of the ${counts.stays} stays have an outcome, and a result by hour 48.`,
      'They flatter a bundle that was recalibrated on them. --since takes later ones.',
    ]),
    {
      title: 'Paired difference',
      notes: [
        'Where an interval holds 0, the difference may be chance. A lower Brier score and ECE are better.',
        ECE_NOTE,
      ],
      rows: [
        ['', 'AUROC', 'AUPRC', 'Brier', 'ECE'],
        ['the change, less what was served', ...metrics.map((metric) => signedInterval(metric))],
      ],
    },
  ];
}

function alarmSection({ alarms, counts }: BacktestReport): Section {
  return {
    title: 'Alarms',
    notes: [
      `Among ${plural(counts.results, 'result')}. "Deaths alarmed" are the stays with that alarm that ended in death.`,
    ],
    rows: [
      ['', 'Served', 'Under the change', 'New', 'Gone', 'Deaths alarmed'],
      ...alarms.map(({ name, before, after, raised, dropped, deathsAlarmed }) => [
        name,
        ...[before, after, raised, dropped].map(String),
        `${deathsAlarmed.before} to ${deathsAlarmed.after}`,
      ]),
    ],
  };
}

function costSection({ calls, tokens }: BacktestReport): Section {
  const row = (name: string, { before, after }: BacktestReport['tokens']): string[] => [
    name,
    String(before),
    String(after),
    signed(after - before, 0),
  ];
  return {
    title: 'Cost of serving these results',
    notes: calls.reused > 0 ? [`The backtest reused ${calls.reused} of these answers, and did not pay for them.`] : [],
    rows: [['', 'Served', 'Under the change', 'Difference'], row('model calls', calls), row('tokens', tokens)],
  };
}

/** These name no case. */
export function backtestSections(report: BacktestReport): Section[] {
  return [bandSection(report), ...accuracySections(report), alarmSection(report), costSection(report)];
}

export function moveSections({ moves }: BacktestReport): Section[] {
  if (moves.length === 0) return [];
  const shown = ({ band, risk }: Move['before']): string => (risk === undefined ? band : `${band} ${percent(risk)}`);
  const isCut = moves.length > MOST_MOVES_SHOWN;
  return [
    {
      title: 'Who changes band',
      notes: [
        ...(isCut ? [`The ${MOST_MOVES_SHOWN} whose risk moves most. --format jsonl lists all ${moves.length}.`] : []),
        '`consilium diff RESULT FORK` shows why.',
      ],
      rows: [
        ['Case', 'Served', 'Under the change', 'Outcome', 'Result', 'Fork'],
        ...moves
          .slice(0, MOST_MOVES_SHOWN)
          .map(({ caseId, died, before, after }) => [
            caseId,
            shown(before),
            shown(after),
            died === undefined ? '' : died ? 'died' : 'survived',
            before.deliberationId.slice(0, 8),
            after.deliberationId.slice(0, 8),
          ]),
      ],
    },
  ];
}
