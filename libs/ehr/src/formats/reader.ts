import { InputError, messageOf, TooLargeError } from '#engine';
import { LineError } from '../io/bytes';
import type { Document } from '../io/documents';
import { LIMITS } from '../io/limits';
import type { Mapping } from '../meaning/mapping';
import type { Vocabulary } from '../meaning/terms';
import { type AtHour, LONGEST_ID } from '../pure/case';
import type { EndedDraft } from '../pure/endings';
import type { Conventions } from '../pure/settings';

export interface Rejection {
  readonly caseId?: string;
  /** The file, and the line where there is one. */
  readonly place: string;
  readonly cause: string;
  /** The input was past a limit. */
  readonly tooLarge?: true;
  readonly unknownColumns?: readonly string[];
}

export type Format =
  'native' | 'physionet' | 'table' | 'mimic3-benchmarks' | 'fhir' | 'meds' | 'hl7' | 'mimic' | 'clif';

export type Drafted =
  | ({ readonly draft: EndedDraft; readonly format: Format; readonly place: string } & StayLength)
  | { readonly rejected: Rejection };

export interface StayLength {
  /** How long a research set says that the stay lasted. It tells of the outcome, so it stays beside the case. */
  readonly icuHours?: number;
}

/** A code that a whole research set holds, and that is counted for no one case. */
export interface UnreadCode {
  readonly code: string;
  readonly name: string;
  readonly count: number;
}

/** Shows how far a long table has been read. `share` runs from 0 to 1, where the file's size is known. */
export type ReadProgress = (label: string) => { update(rows: number, share?: number): void; stop(): void };

export interface ReadContext {
  readonly mapping: Mapping;
  readonly vocabulary: Vocabulary;
  readonly conventions: Conventions;
  /** The id of a table that has no column for it. */
  readonly caseId?: string;
  /** Where the window is asked to end. A reader that bounds a stay must reach at least that far. */
  readonly atHour?: AtHour;
  /** The input is a piece of a running stay, so it need not be complete. */
  readonly isFragment?: boolean;
  /** The input's files once more, where they can be opened twice. */
  readonly listAgain?: () => AsyncIterable<Document>;
  readonly progress?: ReadProgress;
  readonly onUnread?: (unread: UnreadCode) => void;
  /** Tells of something that belongs to no case. */
  notice(text: string): void;
}

/** A reader whose cases may be spread over any number of files. */
export interface Collector {
  drain(): Iterable<Drafted>;
  close(): void;
}

/** A file that holds no cases by its nature, such as a list of labels. */
export class NotCasesError extends InputError {}

/** A table that a mapping could make readable. */
export class NamingError extends InputError {
  constructor(
    message: string,
    readonly unknownColumns: readonly string[] = [],
  ) {
    super(message);
  }
}

/** Rows without the columns that cases need. In a workbook, such a sheet is passed over. */
export class NotTableError extends NamingError {}

export const placeOf = (name: string, line?: number): string => (line === undefined ? name : `${name}:${line}`);

export function rejection(place: string, error: unknown, caseId?: string): { rejected: Rejection } {
  return {
    rejected: {
      ...(caseId !== undefined && { caseId }),
      place: error instanceof LineError ? placeOf(place, error.line) : place,
      cause: messageOf(error),
      ...(error instanceof TooLargeError && { tooLarge: true }),
      ...(error instanceof NamingError && error.unknownColumns.length > 0 && { unknownColumns: error.unknownColumns }),
    },
  };
}

const tooLong = (whose: string): InputError => new InputError(`The ${whose} id has more than ${LONGEST_ID} characters`);

/** Keeps one case's fault from reaching the others. Anything but an `InputError` is a bug, and is not hidden. */
export function attempt(format: Format, place: string, caseId: string | undefined, read: () => EndedDraft): Drafted {
  try {
    const draft = read();
    if (/[\p{Cc}\p{Cs}]/u.test(draft.caseId))
      return rejection(place, new InputError('The case id has control characters'));
    if (draft.caseId.length > LONGEST_ID) return rejection(place, tooLong('case'));
    if ((draft.patientId ?? '').length > LONGEST_ID) throw tooLong('patient');
    if ((draft.encounterId ?? '').length > LONGEST_ID) throw tooLong('encounter');
    return { draft, format, place };
  } catch (error) {
    if (error instanceof InputError) return rejection(place, error, caseId?.slice(0, LONGEST_ID));
    throw error;
  }
}

export function refuseOverflow(overflowed: boolean): void {
  if (overflowed) throw new TooLargeError(`The case has more than ${LIMITS.rowsPerCase} rows`);
}

/** A file's name without folders and extensions. */
export const stemOf = (name: string): string =>
  name.replace(/^.*[\\/]/, '').replace(/(\.(csv|tsv|txt|psv|xlsx|json|gz))+$/i, '');
