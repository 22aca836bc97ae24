import { framingOf } from '#bus/connect';
import { InputError, TooLargeError } from '#engine';
import {
  type Format,
  type ReadContext,
  type ReadProgress,
  type Rejection,
  rejection,
  type StayLength,
} from './formats/reader';
import {
  type Document,
  documentsAt,
  documentsIn,
  documentsOf,
  documentsOnDisk,
  type NamedFile,
  STANDARD_INPUT,
} from './io/documents';
import { inMib, LIMITS } from './io/limits';
import { type Mapping, NO_MAPPING, readMapping } from './meaning/mapping';
import { Vocabulary } from './meaning/terms';
import { buildCase, type BuildOptions, type BuiltCase, UnusableCaseError } from './pure/build-case';
import type { AtHour, ClinicalCase } from './pure/case';
import { CASE_RULES, type CaseRules } from './pure/case-rules';
import type { Draft } from './pure/draft';
import { type Ending, endingsFor } from './pure/endings';
import type { Conventions, InputSettings } from './pure/settings';
import { readDrafts } from './read-drafts';

export interface InputOptions extends Conventions {
  readonly mapping?: Mapping;
  /** The id of a table that has no column for it. */
  readonly caseId?: string;
  /** Where each case's window ends, whatever the case itself asks for. */
  readonly atHour?: AtHour;
  /** Gives each case all of its stay's hours, to be played as a feed. No model can read such a case. */
  readonly wholeStay?: boolean;
  /** Hears of what belongs to no case, such as a file that was skipped. */
  readonly onNotice?: (text: string) => void;
  readonly progress?: ReadProgress;
  readonly onUnread?: ReadContext['onUnread'];
  /** Is told what a message says of how each of its cases or fragments ended, which they never hold themselves. */
  readonly endings?: Map<ClinicalCase | Draft, readonly Ending[]>;
  /** What the path `-` reads. */
  readonly stdin?: AsyncIterable<Buffer>;
}

export interface ReadCase extends BuiltCase {
  readonly format: Format;
  readonly place: string;
  /** What the input says of how the stay ended, if anything. */
  readonly endings?: readonly Ending[];
}

export type ReadOutcome = StayLength &
  (ReadCase | { readonly rejected: Rejection; readonly notes?: BuiltCase['notes']; readonly format?: Format });

/** Turns settings into options by reading the mapping file that they name. */
export async function loadInputOptions({ mapping, ...conventions }: InputSettings = {}): Promise<InputOptions> {
  return { ...conventions, mapping: mapping === undefined ? undefined : await readMapping(mapping) };
}

const ENDLESS: CaseRules = { ...CASE_RULES, catalogue: { ...CASE_RULES.catalogue, windowHours: Infinity } };

const windowOf = ({ wholeStay, atHour }: InputOptions): BuildOptions =>
  wholeStay ? { rules: ENDLESS, atHour: 'latest' } : { atHour };

export function contextOf(options: InputOptions): ReadContext {
  const { mapping = NO_MAPPING, caseId, onNotice } = options;
  const { atHour } = windowOf(options);
  const conventions = {
    dateOrder: options.dateOrder ?? mapping.conventions.dateOrder,
    decimal: options.decimal ?? mapping.conventions.decimal,
    timezone: options.timezone ?? mapping.conventions.timezone,
  };
  return {
    mapping,
    conventions,
    caseId,
    progress: options.progress,
    onUnread: options.onUnread,
    atHour,
    vocabulary: new Vocabulary(mapping.variables),
    notice: (text) => onNotice?.(text),
  };
}

/** Streams the cases in files, folders, archives or `-`. Throws `UsageError` for a path that does not exist. */
export function readCases(paths: readonly string[], options: InputOptions = {}): AsyncGenerator<ReadOutcome> {
  const place = paths.map((path) => (path === '-' ? STANDARD_INPUT : path)).join(', ');
  return casesOf(documentsAt(paths, options.stdin), place, options, () => documentsOnDisk(paths));
}

async function* casesOf(
  documents: AsyncIterable<Document>,
  place: string,
  options: InputOptions,
  listAgain: () => AsyncIterable<Document>,
): AsyncGenerator<ReadOutcome> {
  let isEmpty = true;
  let lastNotice: string | undefined;
  const onNotice = (text: string): void => {
    lastNotice = text;
    options.onNotice?.(text);
  };
  for await (const drafted of readDrafts(documents, { ...contextOf({ ...options, onNotice }), listAgain })) {
    isEmpty = false;
    if ('rejected' in drafted) {
      yield drafted;
      continue;
    }
    let outcome: ReadOutcome;
    const endings = endingsFor(drafted.draft, drafted.draft.endings);
    try {
      outcome = {
        ...buildCase(drafted.draft, windowOf(options)),
        format: drafted.format,
        place: drafted.place,
        ...(endings.length > 0 && { endings }),
      };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const notes = error instanceof UnusableCaseError ? error.notes : undefined;
      outcome = {
        ...rejection(drafted.place, error, drafted.draft.caseId),
        ...(notes && { notes, format: drafted.format }),
      };
    }
    yield drafted.icuHours === undefined ? outcome : { ...outcome, icuHours: drafted.icuHours };
  }
  if (isEmpty) yield rejection(place, new InputError(['It holds no case', lastNotice].filter(Boolean).join('. ')));
}

function messageDocuments(bytes: Uint8Array): AsyncIterable<Document> {
  if (bytes.length > LIMITS.messageBytes)
    throw new TooLargeError(`The message is larger than ${inMib(LIMITS.messageBytes)}`);
  if (framingOf(bytes)) throw new InputError('The message is in Schema Registry framing, which only topics take');
  return documentsIn(bytes);
}

function refusal({ place, cause, tooLarge }: Rejection): InputError {
  return new (tooLarge ? TooLargeError : InputError)(
    `${place.replace(/^message:/, 'line ')}: ${cause}`.replace(/^message: /, ''),
  );
}

function refuseCrowd(count: number): void {
  if (count > LIMITS.casesPerMessage)
    throw new TooLargeError(`The message holds more than ${LIMITS.casesPerMessage} cases or fragments`);
}

/** Reads one message from a topic or an HTTP body. It is taken whole or not at all: any fault throws `InputError`. */
export async function readMessage(bytes: Uint8Array, options: InputOptions = {}): Promise<ClinicalCase[]> {
  const cases: ClinicalCase[] = [];
  for await (const outcome of casesOf(messageDocuments(bytes), 'message', options, () => messageDocuments(bytes))) {
    if ('rejected' in outcome) throw refusal(outcome.rejected);
    refuseCrowd(cases.push(outcome.case));
    if (outcome.endings) options.endings?.set(outcome.case, outcome.endings);
  }
  return cases;
}

/** Reads files that were sent together as `readCases` would read them from disk: one's fault does not stop the rest. */
export async function readFiles(files: readonly NamedFile[], options: InputOptions = {}): Promise<ReadOutcome[]> {
  const outcomes: ReadOutcome[] = [];
  const place = files.length === 1 ? (files[0]?.name ?? '') : 'the upload';
  for await (const outcome of casesOf(documentsOf(files), place, options, () => documentsOf(files))) {
    refuseCrowd(outcomes.push(outcome));
  }
  return outcomes;
}

/** A sound message, but of a kind that is not read. */
export class NothingToReadError extends InputError {}

/** Reads a message of the live feed into one piece for each stay that it speaks of. Any fault throws `InputError`. */
export async function readFragments(bytes: Uint8Array, options: InputOptions = {}): Promise<Draft[]> {
  const drafts: Draft[] = [];
  const notices: string[] = [];
  const context = { ...contextOf(options), isFragment: true, notice: (text: string) => notices.push(text) };
  for await (const drafted of readDrafts(messageDocuments(bytes), context)) {
    if ('rejected' in drafted) throw refusal(drafted.rejected);
    const { endings = [], ...draft } = drafted.draft;
    refuseCrowd(drafts.push(draft));
    if (endings.length > 0) options.endings?.set(draft, endings);
  }
  if (drafts.length === 0)
    throw new NothingToReadError(['The message says nothing about any stay', ...notices].join('. '));
  return drafts;
}
