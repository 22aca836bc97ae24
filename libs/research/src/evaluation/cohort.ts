import {
  ADULT_AGE,
  caseUntil,
  plural,
  readCases,
  type ClinicalCase,
  type InputOptions,
  type Label,
  type Labels,
  type ReadOutcome,
  WINDOW_HOURS,
} from '#ehr';
import { InputError, UsageError } from '#engine';
import { exampleText } from '#mortality/rules';

export interface LabelledStay {
  readonly stay: ClinicalCase;
  readonly died: boolean;
}

/** What was read but could not be scored. All of it is reported. */
export interface Leftovers {
  /** Each with its place and cause. */
  readonly rejected: string[];
  unlabelled: number;
  repeated: number;
  outsideSplit: number;
  /** Stays that end within the window, and a research set's children. */
  short: number;
  children: number;
}

export interface CohortSource {
  readonly paths: readonly string[];
  readonly labels: Labels;
  readonly input: InputOptions;
  /** Keeps a research set's short stays and children too. */
  readonly allStays?: boolean;
  /** Keeps only some of the labelled stays. */
  readonly include?: (stay: ClinicalCase) => boolean;
}

export function noLeftovers(): Leftovers {
  return { rejected: [], unlabelled: 0, repeated: 0, outsideSplit: 0, short: 0, children: 0 };
}

/** What was left out of a research set unless all its stays are asked for. */
export function exclusionsOf({ short, children }: Pick<Leftovers, 'short' | 'children'>): string[] {
  return [
    short > 0 &&
      `Left out ${plural(short, 'stay')} that did not outlast the window, since a short record gives its outcome away (--all-stays keeps them)`,
    children > 0 && `Left out ${plural(children, 'stay')} of children (--all-stays keeps them)`,
  ].filter((text) => text !== false);
}

/** Where no length is stated, a record that stops this long before an hour has left the unit. Model-chosen. */
const SILENT_HOURS = 2;

/** By the stay's stated length, or else by where its record ends. */
function hasLeftBy(hour: number, outcome: ReadOutcome, label: Label | undefined): boolean {
  const icuHours = outcome.icuHours ?? label?.icuHours ?? label?.statedIcuHours;
  if (icuHours !== undefined) return icuHours < hour;
  if ('case' in outcome) {
    const { unreadHours = 0, observations } = outcome.case;
    return unreadHours === 0 && (observations.at(-1)?.hour ?? 0) < hour - SILENT_HOURS;
  }
  // A record that lies wholly before the window is rejected for having nothing in it.
  const kinds = new Set(outcome.notes?.map(({ kind }) => kind));
  return kinds.has('before') && !kinds.has('after');
}

/** Streams the labelled stays, each cut at its label's prediction time, and counts the rest in `leftovers`. */
export async function* labelledStays(source: CohortSource, leftovers: Leftovers): AsyncGenerator<LabelledStay> {
  const seen = new Set<string>();
  const { atHour } = source.input;
  for await (const outcome of readCases(source.paths, source.input)) {
    const label = source.labels.find('case' in outcome ? outcome.case : { caseId: outcome.rejected.caseId ?? '' });
    const icuHours = source.allStays ? undefined : (outcome.icuHours ?? label?.icuHours);
    // A record that ends within the window gives its outcome away.
    const isShort =
      typeof atHour === 'number'
        ? !source.allStays && hasLeftBy(label?.cutoffHour ?? atHour, outcome, label)
        : icuHours !== undefined && icuHours < (label?.cutoffHour ?? WINDOW_HOURS);
    if (isShort) {
      leftovers.short++;
      continue;
    }
    if ('rejected' in outcome) {
      const { place, cause } = outcome.rejected;
      leftovers.rejected.push(`${place}: ${cause}`);
      continue;
    }
    const { caseId, profile } = outcome.case;
    if (icuHours !== undefined && (profile.age ?? ADULT_AGE) < ADULT_AGE) leftovers.children++;
    else if (!label) leftovers.unlabelled++;
    else if (source.include && !source.include(outcome.case)) leftovers.outsideSplit++;
    else if (seen.has(caseId)) leftovers.repeated++;
    else {
      seen.add(caseId);
      try {
        const stay = label.cutoffHour === undefined ? outcome.case : caseUntil(outcome.case, label.cutoffHour);
        yield { stay, died: label.died };
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        leftovers.rejected.push(`case ${caseId}, by its label's prediction time: ${error.message}`);
      }
    }
  }
}

/** Survivors and deaths by turns, the first of each in the files, so that every run shows the same. */
export async function chooseExamples(source: CohortSource, shots: number): Promise<LabelledStay[]> {
  const chosen = Array.from<LabelledStay | undefined>({ length: shots });
  for await (const example of labelledStays(source, noLeftovers())) {
    const free = chosen.findIndex((taken, place) => !taken && (place % 2 === 1) === example.died);
    if (free >= 0) chosen[free] = example;
    if (chosen.every((taken) => taken !== undefined)) return chosen;
  }
  throw new UsageError(
    `${source.paths.join(', ')} has too few labelled stays for ${shots} shots, half of them deaths.`,
  );
}

export function exampleTexts(examples: readonly LabelledStay[], variables: readonly string[]): string[] {
  return examples.map(({ stay, died }) => exampleText(stay, died, variables));
}
