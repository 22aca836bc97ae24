import { withoutUndefined, type Summary, type UsageTotals } from '#engine';
import { chartOf } from '#mortality/rules';
import { TITLES } from './options';
import { entriesOf, type BaselinePins } from './pins';
import { recalledIn } from './recall';
import { CONCLUSION, type Conclusion } from './script';
import { answerTo, type BaselineState } from './state';

export const conclusionOf = (state: BaselineState): Conclusion | undefined => answerTo(state, CONCLUSION);

export const panelOf = ({ models }: BaselinePins): string => models?.panel ?? 'none';

export function warningsOf(state: BaselineState): string[] {
  const { case: stay, pinned } = state;
  const read = pinned.fitted?.network?.scales.map(({ variable }) => variable) ?? pinned.settings.variables;
  const lost = recalledIn(state)?.lost ?? 0;
  return [
    ...stay.warnings,
    ...pinned.warnings,
    chartOf(stay.observations, read).size === 0 &&
      `The case has none of the variables that ${TITLES[pinned.settings.approach]} reads, so the risk says nothing about this patient.`,
    lost > 0 && `Erased or archived, and so not recalled: ${lost} of the store's ${entriesOf(pinned).length} entries.`,
  ].filter((warning) => warning !== false);
}

/** Fields that the mortality workflow's result has too mean the same. */
export function resultOf(state: BaselineState, usage: UsageTotals): Readonly<Record<string, unknown>> {
  const { patientId, encounterId, observations, fromHour = 0, unreadHours = 0 } = state.case;
  const { approach } = state.pinned.settings;
  const conclusion = conclusionOf(state);
  return withoutUndefined({
    patientId,
    encounterId,
    baseline: approach,
    risk: conclusion?.probability,
    riskSource: conclusion && (state.pinned.fitted?.network ? 'network' : 'panel'),
    asOfHour: observations.at(-1)?.hour,
    fromHour,
    unreadHours,
    panel: panelOf(state.pinned),
    departments: conclusion?.departments,
    rounds: conclusion?.rounds,
    calls: usage.calls,
    tokens: { prompt: usage.prompt, completion: usage.completion },
    report: conclusion?.reason,
    warnings: warningsOf(state),
  });
}

export function summarize(state: BaselineState): Summary {
  const conclusion = conclusionOf(state);
  return {
    panel: panelOf(state.pinned),
    headline: TITLES[state.pinned.settings.approach],
    ...(conclusion && { risk: conclusion.probability, rounds: conclusion.rounds }),
  };
}
