import { plural } from '#ehr/pure';
import { breachText, inSentence, statedText } from '../course-wording';
import type { Opinion, Outcome, Residual } from '../events';
import { UNSUPPORTED, UNSUPPORTED_CITATION } from '../panels/chart/text-check';
import {
  abstainers,
  dissentOf,
  isInsufficient,
  lastOpinions,
  seatOf,
  unownedFindings,
  type MortalityState,
  type Sitting,
} from '../state';
import { clipped } from '../wording';

const CONFIDENCE = ['hesitant', 'moderate', 'firm'];
const ENDINGS: Readonly<Record<NonNullable<Residual['stop']>, string>> = {
  unanimous: 'all agreed',
  'weak dissent': 'only hesitant dissent was left',
  leader: 'the leader closed the discussion',
  'no vote moved': 'the votes had stopped moving',
  'round limit': 'the limit of rounds was reached',
  'token budget': 'another round would have cost too many tokens',
};

export interface Voice {
  /** Such as `Renal: medium, then high (firm), dissents`. */
  readonly position: string;
  readonly dissents: boolean;
  /** It says more than the verdict does, so the shortest form of the report has it too. */
  readonly isNotable: boolean;
  readonly reason: string;
  /** The titles of the passages that it cites. */
  readonly sources: readonly string[];
}

export interface PanelAccount {
  readonly heading: string;
  /** How it ended, and what the leader says. */
  readonly summary: readonly string[];
  /** What a reader should not pass over. */
  readonly cautions: readonly string[];
  readonly voices: readonly Voice[];
}

/** A model's text with each id, such as `F3`, replaced by the finding's own words. */
function inWords({ evidence, pinned }: Sitting, text: string): string {
  return clipped(text).replace(/\bF\d+\b/g, (id) => {
    const finding = evidence.findings.find((each) => each.id === id);
    return finding ? `[${statedText({ ...finding, trend: 'stable', note: undefined }, pinned.catalogue)}]` : id;
  });
}

const readChart = ({ panelVersion, pinned }: MortalityState): boolean =>
  panelVersion > 1 && pinned.models !== undefined;

const sentence = (text: string): string => (/[.!?…]["”)\]]?$/.test(text) ? text : `${text}.`);

/** Every check that the leader has asked for, in any round: a later report cannot drop one. */
export function leadersChecks({ residuals }: MortalityState): string[] {
  const checks = residuals.flatMap(({ check }) => check ?? []);
  const phrases = checks.map((check) => `${check.replace(/\.$/, '')} `);
  const isNew = (phrase: string, index: number): boolean => phrases.findIndex((it) => it.startsWith(phrase)) === index;
  return checks
    .filter((_, index) => isNew(phrases[index]!, index))
    .map((check) => `From the panel's leader, a language model: ${sentence(check)}`);
}

/** A doctor's first opinion holds its reading of the patient, and its last what it made of the others'. */
function readingOf(state: Sitting, last: Opinion): string {
  const first = state.opinions.find(({ seat }) => seat === last.seat)!;
  const parts = [
    first.reason,
    first.doubt && `Why the risk may be wrong: ${first.doubt}`,
    first.check && `To check: ${first.check}`,
    first.unknownCitations.length > 0 && `It also gave an ${UNSUPPORTED_CITATION}`,
    last.reason !== first.reason && `After discussion: ${last.reason}`,
  ];
  return parts.flatMap((part) => (part ? sentence(part) : [])).join(' ');
}

/** What rules add to a language model's words, whatever those are. */
function safeguardsOf(state: Sitting): string[] {
  const critical = (state.evidence.bedside?.critical ?? []).map((breach) =>
    inSentence(breachText(breach, state.pinned.catalogue)),
  );
  const isMarked = [...state.opinions, ...state.residuals].some(({ unsupported }) => unsupported);
  return [
    critical.length > 0 && `Whatever the panel says, this is critical: ${critical.join('; ')}.`,
    ...abstainers(state).map((each) => `${seatOf(state, each).title} could not answer, and abstained.`),
    state.residuals.at(-1)?.abstention !== undefined &&
      "The leader could not answer, so the doctors' median vote stands.",
    "Only the model's numbers and citations are checked. It may name a sign or a diagnosis that the chart does not show.",
    isMarked && `The model was not shown what is marked ${UNSUPPORTED}. Do not rely on it.`,
  ].filter((line) => line !== false);
}

/** The last round's verdict did not stand, because of a critical value. */
const isOverruled = ({ report, residuals }: Sitting): boolean =>
  report !== undefined && report.verdict !== residuals.at(-1)?.verdict;

function voiceOf(state: Sitting, opinion: Opinion, hidesVotes: boolean): Voice {
  const { title } = seatOf(state, opinion);
  const differs = !hidesVotes && dissentOf(state).includes(opinion);
  const dissents = differs && !isOverruled(state);
  const own = state.opinions.filter(({ seat }) => seat === opinion.seat);
  const votes = own.map(({ vote }) => vote);
  const cited = readChart(state) ? own.flatMap(({ citations }) => citations) : opinion.citations;
  const hasLeft = abstainers(state).some(({ seat }) => seat === opinion.seat);
  const path = votes.filter((vote, index) => vote !== votes[index - 1]).join(', then ');
  const passages = state.retrievals.find(({ seat }) => seat === opinion.seat)?.passages ?? [];
  return {
    position: hidesVotes
      ? title
      : `${title}: ${path} (${CONFIDENCE[opinion.confidence - 1]})${dissents ? ', dissents' : ''}${hasLeft ? ', then abstained' : ''}`,
    dissents,
    isNotable: differs || readChart(state),
    reason: readChart(state) ? readingOf(state, opinion) : inWords(state, opinion.reason),
    sources: passages.filter(({ id }) => cited.includes(id)).map((passage) => passage.title),
  };
}

/** Undefined where no panel sits. With insufficient data its votes are left out, since each is a band. */
export function panelAccountOf(state: Sitting, outcome?: Outcome): PanelAccount | undefined {
  const { assignment, residuals, report, panel, pinned } = state;
  const last = residuals.at(-1);
  const hidesVotes = isInsufficient(state);
  const brief = (heading: string, text: string): PanelAccount => ({
    heading,
    summary: [text],
    cautions: [],
    voices: [],
  });
  if (assignment.seats.length === 0)
    return report?.text && !hidesVotes ? brief(`${panel} says`, clipped(report.text)) : undefined;
  if (!last) return brief(`Panel (${panel}): no verdict yet`, assignment.seats.map(({ title }) => title).join(', '));

  const when = last.round === 0 ? 'first opinions' : `${plural(last.round, 'round')} of revision`;
  const unowned = unownedFindings(state).map((finding) => statedText(finding, pinned.catalogue));
  const doubt = residuals.findLast((residual) => residual.doubt)?.doubt;
  // What a doctor said before it abstained is not lost.
  const gone = abstainers(state).flatMap((each) => state.opinions.findLast(({ seat }) => seat === each.seat) ?? []);
  const heard = [...new Set([...lastOpinions(state), ...gone])];
  const verdict = report?.verdict ?? last.verdict;
  const standing = isOverruled(state) ? 'because of a critical value' : `${last.consensus} consensus`;
  return {
    heading: `Panel (${panel})${hidesVotes ? '' : `: ${verdict} risk, ${standing}`}`,
    summary: [
      !hidesVotes && (last.stop ? `After ${when}, ${ENDINGS[last.stop]}.` : `Still deliberating, after ${when}.`),
      !hidesVotes && isOverruled(state) && 'The leader chose the lowest band, which a critical value rules out.',
      pinned.models
        ? `Leader: ${inWords(state, last.report)}`
        : "These doctors are fixed rules that start from the experts' risks. Their votes are no second opinion.",
      doubt !== undefined && `Why the risk may be wrong, says the leader: ${sentence(doubt)}`,
    ].filter((line) => line !== false),
    cautions: [
      ...(readChart(state) ? safeguardsOf(state) : []),
      outcome?.discordant && !hidesVotes && `The panel disagrees with the risk's band: its verdict is ${verdict}.`,
      unowned.length > 0 && `Severe, and owned by no seated department: ${unowned.join('; ')}.`,
    ].filter((line) => typeof line === 'string'),
    // The first panel's reasons quote the experts' risks.
    voices: hidesVotes && state.panelVersion === 1 ? [] : heard.map((opinion) => voiceOf(state, opinion, hidesVotes)),
  };
}
