import { isMuchMissing, usualVariables } from './bedside/reliability';
import { isSupport } from './evidence/measures';
import { standInTexts } from './handover/unknowns';
import { abstainers, isAssessed, seatOf, type Sitting } from './state';

function coverageWarnings({ evidence, pinned: { bundle, settings, catalogue } }: Sitting): string[] {
  const { ignored, missing } = evidence;
  const usual = usualVariables({ bundle, variables: settings.variables });
  // What the models make of organ support is said beside the risk.
  const unread = ignored.filter((name) => !evidence.bedside || !isSupport(catalogue, name));
  const lacking = missing.filter((name) => usual.includes(name));
  return [
    unread.length > 0 && `Supplied, but ignored by the models: ${unread.join(', ')}.`,
    isMuchMissing(lacking, usual) &&
      `Much of what the models were trained on is missing (${lacking.length} of the ${usual.length} usual variables), so the risk is less certain: ${lacking.join(', ')}.`,
  ].filter((warning) => warning !== false);
}

const roundText = (round: number): string => (round === 0 ? 'its first opinion' : `round ${round}`);
const quotes = (texts: readonly string[]): string => texts.map((text) => JSON.stringify(text)).join(', ');

function citationWarnings(state: Sitting): string[] {
  return state.opinions
    .filter(({ unknownCitations }) => unknownCitations.length > 0)
    .map(
      (opinion) =>
        `Unknown citation by ${seatOf(state, opinion).title} in ${roundText(opinion.round)}: it was shown no ${quotes(opinion.unknownCitations)}.`,
    );
}

/** One for each speaker, over all rounds. */
function unsupportedWarnings(state: Sitting): string[] {
  const speakers = [
    ...state.assignment.seats.map(({ seat, title }) => ({
      title,
      said: state.opinions.filter((opinion) => opinion.seat === seat),
    })),
    { title: 'the leader', said: state.residuals },
  ];
  return speakers.flatMap(({ title, said }) => {
    const written = [...new Set(said.flatMap(({ unsupported = [] }) => unsupported))];
    if (written.length === 0) return [];
    return `Unsupported: ${title} wrote ${quotes(written)}, which it was not shown, and did not mend it when asked again.`;
  });
}

function abstentionWarnings(state: Sitting): string[] {
  return [
    ...abstainers(state).map(
      (each) => `${seatOf(state, each).title} abstained in ${roundText(each.round)}: ${each.cause.replace(/\.$/, '')}.`,
    ),
    ...state.residuals.flatMap(({ round, abstention }) =>
      abstention === undefined
        ? []
        : `The leader abstained in ${roundText(round)}, so the median vote stood: ${abstention}.`,
    ),
  ];
}

/** Intake's warnings come first, since they say where the case lies outside what was validated. */
export function warningsOf(state: Sitting): string[] {
  return [
    ...new Set([
      ...state.case.warnings,
      ...coverageWarnings(state),
      ...(isAssessed(state) ? standInTexts(state) : []),
      ...citationWarnings(state),
      ...unsupportedWarnings(state),
      ...abstentionWarnings(state),
      ...state.pinned.warnings,
    ]),
  ];
}
