import { InputError } from '#engine';
import { LineError } from '../io/bytes';
import { Grouper } from '../io/grouper';
import { LIMITS } from '../io/limits';
import { linesOf } from '../io/text';
import { type Draft, mergeDrafts } from '../pure/draft';
import { clip, plural } from '../pure/notes';
import { type NumberedSegment, readHl7Message } from './hl7-message';
import { type Delimiters, delimitersOf, Segment } from './hl7-segment';
import { attempt, type Collector, type Drafted, placeOf, type ReadContext, refuseOverflow, rejection } from './reader';

const MOST_SEGMENTS = 100_000;
/** The frame of MLLP, a byte order mark, and space. */
// eslint-disable-next-line no-control-regex
const FRAME = /^[\x0b\x1c\s]+|\x1c\s*$/g;
const ENVELOPE = /^(FHS|BHS|BTS|FTS|```|#)/;

interface Piece {
  readonly draft: Draft;
  readonly place: string;
}

/** Reads HL7 v2 messages, any number to a file, and joins them by visit. */
export class Hl7Messages implements Collector {
  private readonly byPatient = new Grouper<Piece>();
  private readonly skipped = new Map<string, number>();
  private isDamaged = false;

  constructor(private readonly context: ReadContext) {}

  /** Yields only rejections. */
  async *read(name: string, text: AsyncIterable<string>): AsyncGenerator<Drafted> {
    const wasDamaged = this.isDamaged;
    this.isDamaged = true;
    let message: { header: Segment; delimiters: Delimiters; line: number; segments: NumberedSegment[] } | undefined;
    let line = 0;
    for await (const lines of linesOf(text, LIMITS.jsonCharacters)) {
      for (const written of lines) {
        line += 1;
        const segment = written.replace(FRAME, '');
        if (/^MSH\W/.test(segment)) {
          if (message) yield* this.add(placeOf(name, message.line), message.header, message.segments);
          const delimiters = delimitersOf(segment);
          message = { header: new Segment(segment, delimiters), delimiters, line, segments: [] };
        } else if (message && segment !== '' && !ENVELOPE.test(segment)) {
          if (message.segments.push({ segment: new Segment(segment, message.delimiters), line }) > MOST_SEGMENTS) {
            throw new LineError(line, `The message has more than ${MOST_SEGMENTS} segments`);
          }
        }
      }
    }
    this.isDamaged = wasDamaged;
    if (!message) throw new InputError('It holds no HL7 message');
    yield* this.add(placeOf(name, message.line), message.header, message.segments);
  }

  private *add(place: string, header: Segment, segments: readonly NumberedSegment[]): Generator<Drafted> {
    const type = clip(header.get(9), 10);
    try {
      if (type === '') throw new InputError('The message has no type in MSH-9');
      if (type !== 'ORU' && type !== 'ADT') return void this.skipped.set(type, (this.skipped.get(type) ?? 0) + 1);
      for (const draft of readHl7Message(header, segments, this.context)) {
        const rows = draft.entries.length + 1;
        this.byPatient.add(draft.patientId ?? draft.caseId, { draft, place }, 300 * rows, rows);
      }
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      yield rejection(place, error);
    }
  }

  *drain(): Generator<Drafted> {
    for (const { items, overflowed } of this.byPatient.drain()) {
      for (const [caseId, pieces] of byVisit(items)) {
        const drafts = pieces.map(({ draft }) => draft);
        // The live feed needs each message's own route and time, to merge it with those that came before.
        const stays = this.context.isFragment
          ? drafts.map((draft) => ({ ...draft, caseId }))
          : [mergeDrafts(caseId, drafts)];
        for (const stay of stays) {
          yield attempt('hl7', pieces[0]?.place ?? 'HL7', caseId, () => {
            refuseOverflow(overflowed);
            if (stay.state === 'cancelled' && !this.context.isFragment)
              throw new InputError('The admission was cancelled (ADT^A11)');
            if (this.isDamaged) stay.entries.push({ note: { kind: 'damaged' } });
            return stay;
          });
        }
      }
    }
    for (const [type, count] of this.skipped) {
      this.context.notice(`HL7: skipped ${plural(count, 'message')} of the type ${type}; only ORU and ADT are read`);
    }
  }

  close(): void {
    this.byPatient.close();
  }
}

/** A result with no visit number belongs to the patient's last visit that began before it. */
function byVisit(pieces: readonly Piece[]): Map<string, Piece[]> {
  const visits = new Map<string, Piece[]>();
  const add = (id: string, piece: Piece): void => void (visits.get(id)?.push(piece) ?? visits.set(id, [piece]));
  for (const piece of pieces) if (piece.draft.encounterId) add(piece.draft.encounterId, piece);
  const starts = [...visits]
    .map(([id, own]) => ({ id, at: own.find(({ draft }) => draft.admitted)?.draft.admitted?.ms ?? 0 }))
    .sort((a, b) => a.at - b.at);
  for (const piece of pieces) {
    const { encounterId, caseId, entries, issued = 0 } = piece.draft;
    if (encounterId) continue;
    const at = entries.find(({ time }) => time)?.time?.ms ?? issued;
    add((starts.findLast((start) => start.at <= at) ?? starts[0])?.id ?? caseId, piece);
  }
  return visits;
}
