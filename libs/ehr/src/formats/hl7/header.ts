import { exactMoment, parseTime } from '../../meaning/times';
import type { Moment } from '../../pure/draft';
import { clip } from '../../pure/notes';
import type { ReadContext } from '../reader';
import type { Segment } from './segment';

/** HL7 table 0103. */
const PROCESSING: Readonly<Record<string, string>> = { T: 'training', D: 'debugging', N: 'testing', V: 'validation' };

/** What MSH and EVN say of a whole message. */
export class Header {
  readonly type: string;
  readonly event: string;
  /** Set where the message is not about a real patient. */
  readonly trial?: string;
  readonly sender?: string;
  readonly sent?: Moment;
  /** When the event happened, as far as the message tells. */
  readonly occurred?: Moment;
  private readonly zone?: string;
  /** The results of a message mostly share one time. */
  private last?: { readonly text: string; readonly moment?: Moment };

  constructor(
    msh: Segment,
    evn: Segment | undefined,
    readonly context: ReadContext,
  ) {
    this.type = clip(msh.get(9), 10).toUpperCase();
    this.event = clip(msh.get(9, 2) || (evn?.get(1) ?? ''), 10).toUpperCase();
    this.trial = PROCESSING[msh.get(11).toUpperCase().charAt(0)];
    this.sender = clip(msh.get(4) || msh.get(4, 2)) || undefined;
    this.zone = /[+-]\d{4}$/.exec(msh.get(7))?.[0];
    this.sent = this.time(msh.get(7));
    const times = [this.time(evn?.get(6)), this.time(evn?.get(2)), this.sent].filter((it) => it !== undefined);
    const [stated] = times;
    this.occurred = stated && (times.find((it) => isWithin(it, stated)) ?? stated);
  }

  /** A time with no zone is in the zone of MSH-7, as the standard says. */
  time(text = ''): Moment | undefined {
    if (text === '') return undefined;
    if (this.last?.text !== text) this.last = { text, moment: this.parse(text) };
    return this.last.moment;
  }

  private parse(text: string): Moment | undefined {
    const zoned = this.zone && /^\d{10,14}(\.\d+)?$/.test(text) ? text + this.zone : text;
    const parsed = parseTime(zoned.replace(/^(\d{8})[+-]\d{4}$/, '$1'), 'HL7', this.context.conventions);
    if (!parsed?.dateOnly || !this.zone) return exactMoment(parsed);
    const midnight = this.time(`${parsed.day.replaceAll('-', '')}0000`);
    return midnight && { ...midnight, dayOnly: true };
  }
}

/** Whether `time` is exact, and is `stated` or lies on the day that it names. */
export const isWithin = (time: Moment, stated: Moment): boolean =>
  !time.dayOnly && (stated.dayOnly ? time.ms >= stated.ms && time.ms < stated.ms + 86_400_000 : time.ms === stated.ms);
