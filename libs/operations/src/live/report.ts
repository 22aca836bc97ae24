import { DISCLAIMER, plural } from '#ehr/pure';
import { printable } from '#engine';
import type { DeliberationView } from '../views';
import type { Trigger } from './events';
import { resultOf } from './result';
import type { StayState } from './state';

const REASONS: Readonly<Record<Trigger, string>> = {
  hour: 'set hour',
  request: 'on request',
  band: "the experts' risk changed band",
  revision: 'late or corrected values',
  discharge: 'discharge',
};

export function stayReport({ state }: DeliberationView<StayState>): string {
  const { fragments, hour, stay, deliberations, warnings } = resultOf(state);
  const { assessed } = state;
  const tenths = (value: number): string => value.toFixed(1);
  return [
    `Live stay ${state.input.caseId}: ${stay}, ${plural(fragments, 'fragment')}${hour === undefined ? '' : `, up to hour ${tenths(hour)}`}`,
    ...(assessed
      ? [`Experts' risk at hour ${tenths(assessed.hour)}: ${tenths(assessed.risk * 100)}% (${assessed.band})`]
      : []),
    deliberations.length > 0 ? 'Deliberations:' : 'Not deliberated yet.',
    ...deliberations.map((it) => `  ${it.deliberationId}  to hour ${tenths(it.hour)}  ${REASONS[it.trigger]}`),
    ...warnings.map((warning) => `Warning: ${warning}`),
    DISCLAIMER,
  ]
    .map((line) => printable(line))
    .join('\n');
}
