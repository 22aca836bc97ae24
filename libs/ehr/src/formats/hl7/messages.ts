import { InputError } from '#engine';
import { LineError } from '../../io/bytes';
import { LIMITS } from '../../io/limits';
import { linesOf } from '../../io/text';
import { type Draft, mergeDrafts } from '../../pure/draft';
import type { EndedDraft } from '../../pure/endings';
import { CaseIds, groupPatients, groupVisits } from '../../pure/gather-stays';
import { type Identity, identityOf } from '../../pure/identity';
import { plural } from '../../pure/notes';
import { attempt, type Collector, type Drafted, placeOf, type ReadContext, refuseOverflow, rejection } from '../reader';
import { Regrouper } from '../regrouper';
import { Header } from './header';
import { isRead, readHl7Message, TYPES_READ } from './message';
import { type Delimiters, delimitersOf, firstOf, Segment } from './segment';

const MOST_SEGMENTS = 100_000;
/** The frame of MLLP, a byte order mark, and space. */
// eslint-disable-next-line no-control-regex
const FRAME = /^[\x0b\x1c\s]+|\x1c\s*$/g;
const ENVELOPE = /^(FHS|BHS|BTS|FTS|```|#)/;

interface Piece {
  readonly draft: EndedDraft;
  readonly place: string;
  /** Its place among all that were read. */
  readonly number: number;
  /** The processing id, where it is not production. */
  readonly trial?: string;
}

/** Reads HL7 v2 messages, any number to a file, and joins them by patient and visit. */
export class Hl7Messages implements Collector {
  /** Who is who is known only at the end, since the last message may be a merge. */
  private readonly pieces = new Regrouper<Piece>(({ draft }) => draft.entries.length + 2);
  private readonly identities = new Map<string, Identity>();
  private readonly fragments: Piece[] = [];
  private readonly skipped = new Map<string, number>();
  private count = 0;
  private hasProduction = false;
  private isDamaged = false;

  constructor(private readonly context: ReadContext) {}

  /** Yields only rejections. */
  async *read(name: string, text: AsyncIterable<string>): AsyncGenerator<Drafted> {
    const wasDamaged = this.isDamaged;
    this.isDamaged = true;
    let message: { msh: Segment; delimiters: Delimiters; line: number; segments: Segment[] } | undefined;
    let line = 0;
    for await (const lines of linesOf(text, LIMITS.jsonCharacters)) {
      for (const written of lines) {
        line += 1;
        const segment = written.replace(FRAME, '');
        if (/^MSH\W/.test(segment)) {
          if (message) yield* this.add(placeOf(name, message.line), message.msh, message.segments);
          const delimiters = delimitersOf(segment);
          message = { msh: new Segment(segment, delimiters, `line ${line}`), delimiters, line, segments: [] };
        } else if (message && segment !== '' && !ENVELOPE.test(segment)) {
          if (message.segments.push(new Segment(segment, message.delimiters, `line ${line}`)) > MOST_SEGMENTS) {
            throw new LineError(line, `The message has more than ${MOST_SEGMENTS} segments`);
          }
        }
      }
    }
    this.isDamaged = wasDamaged;
    if (!message) throw new InputError('It holds no HL7 message');
    yield* this.add(placeOf(name, message.line), message.msh, message.segments);
  }

  private *add(place: string, msh: Segment, segments: readonly Segment[]): Generator<Drafted> {
    try {
      const header = new Header(msh, firstOf(segments, 'EVN'), this.context);
      const { type, trial } = header;
      if (type === '') throw new InputError('The message has no type in MSH-9');
      if (!isRead(header, segments)) return this.skip(`of the type ${type}; only ${TYPES_READ.join(', ')} are read`);
      if (trial && this.context.isFragment) return this.skip(markedFor(trial));
      this.hasProduction ||= !trial;
      for (const draft of readHl7Message(header, segments))
        this.keep({ draft, place, trial, number: (this.count += 1) });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      yield rejection(place, error);
    }
  }

  private skip(what: string): void {
    this.skipped.set(what, (this.skipped.get(what) ?? 0) + 1);
  }

  private keep(piece: Piece): void {
    if (this.context.isFragment) return void this.fragments.push(piece);
    const identity = identityOf(piece.draft);
    // A trial merge must not join real patients.
    const { caseId, patientId, patientIdentifiers, retiredIdentifiers = [] } = identity;
    const own = patientIdentifiers?.filter(({ value }) => !retiredIdentifiers.some((it) => it.value === value));
    const key = JSON.stringify(piece.trial ? { caseId, patientId, patientIdentifiers: own } : identity);
    if (!this.identities.has(key)) this.identities.set(key, JSON.parse(key) as Identity);
    this.pieces.add(key, piece);
  }

  *drain(): Generator<Drafted> {
    // The live feed merges each message with those that came before, so here none is merged.
    for (const { draft, place } of this.fragments) yield attempt('hl7', place, draft.caseId, () => draft);
    const patients = groupPatients([...this.identities.values()]);
    const groups = new Map([...this.identities.keys()].map((key, index) => [key, String(patients[index])]));
    const caseIds = new CaseIds();
    for (const { items, overflowed } of this.pieces.drain(groups))
      yield* this.staysOf(
        items.sort((a, b) => a.number - b.number),
        overflowed,
        caseIds,
      );
    for (const [what, count] of this.skipped) this.context.notice(`HL7: skipped ${plural(count, 'message')} ${what}`);
  }

  private *staysOf(pieces: readonly Piece[], overflowed: boolean, caseIds: CaseIds): Generator<Drafted> {
    const pieceOf = new Map(pieces.map((piece) => [this.admit(piece), piece]));
    let visits: Map<string, EndedDraft[]>;
    try {
      visits = groupVisits([...pieceOf.keys()]);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return yield rejection(pieces[0]?.place ?? 'HL7', error);
    }
    if (visits.size === 0)
      pieces.forEach(({ trial }) => this.skip(trial ? markedFor(trial) : 'about a patient who has no visit here'));
    for (const [caseId, drafts] of visits) {
      yield attempt('hl7', pieceOf.get(drafts[0] as Draft)?.place ?? 'HL7', caseId, () => {
        refuseOverflow(overflowed);
        const stay = caseIds.claim(mergeDrafts(caseId, drafts));
        if (stay.state === 'cancelled') throw new InputError('The admission was cancelled (ADT^A11 or A23)');
        if (this.isDamaged) stay.entries.push({ note: { kind: 'damaged' } });
        return { ...stay, endings: drafts.flatMap(({ endings = [] }) => endings) };
      });
    }
  }

  /** Beside real messages, a trial leaves only a warning. Files of nothing but trials are somebody's samples. */
  private admit({ draft, trial }: Piece): Draft {
    if (!trial) return draft;
    if (this.hasProduction) {
      const note = { kind: 'message', subject: markedFor(trial) } as const;
      return { caseId: draft.caseId, scope: 'every-stay', entries: [{ note }] };
    }
    draft.entries.push({
      note: { kind: 'assumed', subject: `The messages are ${markedFor(trial)}: this is no real patient` },
    });
    return draft;
  }

  close(): void {
    this.pieces.close();
  }
}

const markedFor = (trial: string): string => `marked for ${trial} in MSH-11`;
