import { InputError } from '#engine';
import { readLabel } from '../meaning/coded-values';
import { unreadable } from '../meaning/measure';
import { isIcu, setProfile } from '../meaning/profile';
import { exactMoment, parseTime } from '../meaning/times';
import type { Draft, Entry } from '../pure/draft';
import { quote } from '../pure/notes';
import { findCoded } from './coded-term';
import { MOST_REPETITIONS, type Segment } from './hl7-segment';
import { addObservation, statusOf } from './observation-row';
import type { ReadContext } from './reader';

export interface NumberedSegment {
  readonly segment: Segment;
  readonly line: number;
}

/** HL7 table 0003. */
const STATE_OF_EVENT: Readonly<Record<string, Draft['state']>> = {
  A01: 'admitted',
  A03: 'discharged',
  A11: 'cancelled',
  A13: 'admitted',
};
const ADMISSIONS = new Set(['A01', 'A04', 'A06']);
const TRANSFER = 'A02';

/** Reads an ORU or ADT message into one draft for each patient in it. `encounterId` is set only from PV1-19. */
export function readHl7Message(header: Segment, segments: readonly NumberedSegment[], context: ReadContext): Draft[] {
  const patients: NumberedSegment[][] = [[]];
  for (const numbered of segments) {
    const current = patients.at(-1) ?? [];
    if (numbered.segment.name === 'PID' && current.some(({ segment }) => segment.name === 'PID'))
      patients.push([numbered]);
    else current.push(numbered);
  }
  return patients.map((own) => new PatientReader(header, own, context).read());
}

class PatientReader {
  private readonly draft: Draft = { caseId: '', entries: [] };

  constructor(
    private readonly header: Segment,
    private readonly segments: readonly NumberedSegment[],
    private readonly context: ReadContext,
  ) {}

  read(): Draft {
    const { draft, context } = this;
    const [patient, visit] = [this.first('PID'), this.first('PV1')];
    const facts = {
      patient_id: patient?.get(3) || patient?.get(2),
      encounter_id: visit?.get(19),
      birth_date: patient?.get(7),
      sex: patient?.get(8),
    };
    for (const [field, text] of Object.entries(facts))
      setProfile(draft, field as keyof typeof facts, text ?? '', 'PID', context);
    draft.caseId = draft.encounterId ?? (patient?.get(18) || draft.patientId) ?? '';
    if (!draft.caseId) throw new InputError('The message names neither a visit (PV1-19) nor a patient (PID-3)');
    draft.issued = this.time(this.header.get(7))?.moment.ms;
    this.readMovement(visit);

    let order: Segment | undefined;
    for (const { segment, line } of this.segments) {
      if (segment.name === 'OBR') order = segment;
      else if (segment.name === 'OBX') this.readResult(segment, order, `line ${line}`);
      else if (!/^[A-Z][A-Z\d]{2}$/.test(segment.name))
        draft.entries.push(unreadable(`line ${line}`, 'it is not a segment'));
    }
    return draft;
  }

  private first(name: string): Segment | undefined {
    return this.segments.find(({ segment }) => segment.name === name)?.segment;
  }

  /** A time with no zone is in the zone of MSH-7, as the standard says. */
  private zoned(text: string): string {
    const zone = /[+-]\d{4}$/.exec(this.header.get(7))?.[0];
    return zone && /^\d{10,14}(\.\d+)?$/.test(text) ? text + zone : text;
  }

  private time(text: string): ReturnType<typeof parseTime> {
    return parseTime(this.zoned(text), 'HL7', this.context.conventions);
  }

  private readMovement(visit: Segment | undefined): void {
    const { draft, context, header } = this;
    const event = header.get(9) === 'ADT' ? header.get(9, 2) || (this.first('EVN')?.get(1) ?? '') : '';
    const occurred = this.first('EVN')?.get(6) || this.first('EVN')?.get(2) || header.get(7);
    const [ward = '', previousWard = ''] = [visit?.get(3), visit?.get(6)];
    const inIcu = isIcu(ward, context.mapping);
    const entersIcu = event === TRANSFER && inIcu && !isIcu(previousWard, context.mapping);
    const admitted = entersIcu ? occurred : visit?.get(44) || (ADMISSIONS.has(event) ? occurred : '');

    setProfile(draft, 'admitted_at', this.zoned(admitted), 'PV1', context);
    if (inIcu) setProfile(draft, 'care_unit', ward, 'PV1', context);
    if (entersIcu) draft.route = 'transfer';
    else if (inIcu && ADMISSIONS.has(event)) draft.route = 'direct';
    if (Object.hasOwn(STATE_OF_EVENT, event)) draft.state = STATE_OF_EVENT[event];
  }

  private readResult(result: Segment, order: Segment | undefined, where: string): void {
    const { entries } = this.draft;
    const codings = [1, 4].map((at) => ({
      code: result.get(3, at) || undefined,
      display: result.get(3, at + 1) || undefined,
      system: result.get(3, at + 2) || undefined,
    }));
    const { name, term, note } = findCoded(codings, this.context.vocabulary);
    const stated = result.get(14) || order?.get(7);
    const time = this.time(stated || this.header.get(7));
    if (typeof term === 'object' && !time)
      return void entries.push(unreadable(where, `${quote(stated ?? '')} is not a time`));
    if (typeof term === 'object' && !stated) {
      entries.push({
        note: {
          kind: 'assumed',
          subject: 'Some results have no time in OBX-14 or OBR-7, and got that of their message',
        },
      });
    }
    const status = result.get(11) === 'X' ? 'preliminary' : statusOf(result.get(11));
    const shared: Entry = { time: exactMoment(time), status, issued: this.draft.issued };
    // Senders often forget to escape the caret in 10^3/uL.
    const unit = /^x?10$/i.test(result.get(6)) ? `10*${result.get(6, 2)}` : result.get(6) || result.get(6, 2);

    const values = result.repetitions(5);
    if (typeof term === 'object' && values.length > MOST_REPETITIONS) {
      return void entries.push(unreadable(where, `it has more than ${MOST_REPETITIONS} values`));
    }
    const from = entries.length;
    for (const parts of values) {
      const label = (): string | undefined =>
        parts.find((part) => typeof term === 'object' && readLabel(term.variable, part));
      const value =
        result.get(2) === 'SN'
          ? parts.join('').replace(/^=/, '')
          : /^C[EWN]/.test(result.get(2))
            ? (label() ?? parts[0])
            : parts.join('^');
      addObservation(entries, { name, term, value, unit, where }, shared, this.context.conventions);
    }
    if (note) for (const entry of entries.slice(from)) entry.note ??= note;
  }
}
