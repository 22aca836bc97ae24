import { NothingToReadError } from '#ehr';
import type { Draft } from '#ehr/pure';
import { ErasedError, InputError, messageOf } from '#engine';
import { inputs } from '#mortality/host/inputs';
import { retryThroughOutage, type DeliberatingHost } from '#platform';
import { classify } from '#platform/runtime/classify';
import type { Telemetry } from '#telemetry';
import { acceptFragment } from '../feed';
import { Contents } from '../watch/contents';
import type { FeedWatch, MessageOutcome } from '../watch/feed-watch';
import { acknowledgment, codesFor, type Failure } from './acknowledgments';
import type { MllpSettings } from './settings';
import type { Frame } from './frames';
import { icuPartOf } from './icu-screen';
import type { Reply } from './listener';
import { MessageHeader } from './message-header';
import { SetAside } from './set-aside';

const OUTCOMES = ['stored', 'not_icu', 'not_read', 'erased', 'refused', 'failed'] as const;
type Outcome = (typeof OUTCOMES)[number];

/** A message that failed on this side comes again, and counts then. */
const IN_THE_FEED: Partial<Record<Outcome, MessageOutcome>> = {
  stored: 'stored',
  not_icu: 'passed_over',
  erased: 'passed_over',
  not_read: 'unread',
  refused: 'refused',
};

class Refusal extends InputError {
  constructor(
    readonly condition: Failure['condition'],
    message: string,
  ) {
    super(message);
  }
}

/** Whatever does not look like a ward's code may be text from a shifted field, such as a name. */
const wardLabel = (ward?: string): string =>
  ward === undefined ? '(none)' : /^[\p{L}\p{N} _./-]{1,24}$/u.test(ward) ? ward : '(unreadable)';

/** A sender that will not hear of a failure would never send the message again. */
const wouldHear = (header: MessageHeader): boolean => codesFor(header, { isPassing: true }).length > 0;

/** Takes each frame to the live feed, and words the answer. */
export class Receiver {
  private readonly setAside: SetAside;

  constructor(
    private readonly host: DeliberatingHost,
    private readonly settings: MllpSettings,
    private readonly monitor: Pick<Telemetry, 'logger' | 'flow' | 'inbound'>,
    private readonly watch: FeedWatch,
  ) {
    this.setAside = new SetAside(host);
    // An alert sees the first of a kind only if the counter was there before it.
    for (const outcome of OUTCOMES) monitor.inbound.mllpMessages({ outcome }, 0);
  }

  async receive(frame: Frame): Promise<Reply> {
    const found = MessageHeader.of(frame.bytes);
    const header = found ?? MessageHeader.BLANK;
    const contents = new Contents();
    const arrivedAt = new Date();
    let outcome: Outcome;
    let failure: Failure | undefined;
    try {
      if (!found) throw new Refusal(100, 'The frame does not begin with an MSH segment. Send one message to a frame');
      const store = (): Promise<Outcome> => this.store(header, frame, contents, arrivedAt);
      outcome = await (wouldHear(header) ? store() : retryThroughOutage(this.host, store));
    } catch (error) {
      outcome = classify(error) === 'refused' ? 'refused' : 'failed';
      failure = await this.failureOf(error, header, frame);
    }
    this.monitor.inbound.mllpMessages({ outcome });
    const inTheFeed = IN_THE_FEED[outcome];
    if (inTheFeed) this.watch.count({ way: 'mllp', bytes: frame.bytes }, inTheFeed, contents);
    return {
      messages: codesFor(header, failure).map((code) => acknowledgment(header, code, failure)),
      // What the sender has written since must not overtake this message.
      hangsUp: failure?.isPassing === true && wouldHear(header),
    };
  }

  private async store(
    header: MessageHeader,
    { bytes, isCut }: Frame,
    contents: Contents,
    sentAt: Date,
  ): Promise<Outcome> {
    if (isCut) throw new InputError(`The message is larger than ${this.settings.maxFrameBytes} bytes`);
    if (bytes.includes(`\rMSH${header.separator}`) || bytes.includes(`\nMSH${header.separator}`))
      throw new Refusal(100, 'The frame holds several messages. Send one message to a frame');

    const passedOver = new Set<string>();
    const screen = (draft: Draft, stay?: Draft): Draft | undefined => {
      if (draft.patientId === undefined) throw new Refusal(101, 'The message names no patient in PID-3');
      const part = this.settings.wards === 'all' ? draft : icuPartOf(draft, stay);
      if (!part) passedOver.add(wardLabel(draft.ward));
      return part && contents.keep(draft, part, stay);
    };
    const { timezone, mapping } = await this.host.use(inputs);
    const written = header.writtenBy(timezone ?? mapping?.conventions.timezone);
    const writtenAt = new Date(Math.min(written ?? Infinity, sentAt.getTime()));
    try {
      const { stays } = await acceptFragment(this.host, header.toUtf8(bytes), { screen, sentAt, writtenAt });
      for (const ward of passedOver) this.monitor.inbound.mllpPassedOver({ ward });
      return stays.length > 0 ? 'stored' : 'not_icu';
    } catch (error) {
      if (error instanceof ErasedError) return 'erased';
      if (!(error instanceof NothingToReadError)) throw error;
      if (/^[TDNV]/i.test(header.field(11))) throw new Refusal(202, 'Only production messages are taken (MSH-11)');
      return 'not_read';
    }
  }

  private async failureOf(error: unknown, header: MessageHeader, { bytes }: Frame): Promise<Failure> {
    const { logger, flow } = this.monitor;
    const kind = classify(error);
    if (kind === 'refused') {
      flow.rejected({ source: 'mllp' });
      // The cause may quote the message, so it goes to the sender and not to the log.
      return { isPassing: false, condition: error instanceof Refusal ? error.condition : 207, cause: messageOf(error) };
    }
    logger.error({ err: error }, 'An MLLP message could not be stored');
    const isKept =
      kind === 'unknown' &&
      (await this.setAside.afterFault(error, header, bytes, !wouldHear(header)).catch((err: unknown) => {
        logger.error({ err }, 'An MLLP message could not be set aside');
        return false;
      }));
    const advice = isKept ? 'It is kept as a dead letter' : 'Send it again later';
    return { isPassing: !isKept, condition: 207, cause: `The message could not be stored. ${advice}` };
  }
}
