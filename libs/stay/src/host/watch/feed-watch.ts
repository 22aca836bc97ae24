import type { Draft } from '#ehr/pure';
import { ErasedError } from '#engine';
import { noteSourcesHeard } from '#event-log';
import { defineResource, type DeliberatingHost } from '#platform';
import { telemetry } from '#platform/monitoring/telemetry';
import { classify } from '#platform/runtime/classify';
import type { Telemetry } from '#telemetry';
import { acceptFragment } from '../feed';
import { Contents, countValues, newestValueAt, VALUE_OUTCOMES } from './contents';
import { listedSources, type Source } from './settings';
import { type Origin, sourceOf } from './sources';

const MESSAGE_OUTCOMES = ['stored', 'passed_over', 'unread', 'refused'] as const;
export type MessageOutcome = (typeof MESSAGE_OUTCOMES)[number];

const SAVE_EVERY_MS = 5000;

/** Counts messages in memory. When each source was last heard reaches the database on a timer, and no message waits. */
export class FeedWatch {
  private readonly heardAt = new Map<string, number>();
  private readonly unsaved = new Set<string>();
  private readonly timer = setInterval(() => void this.save(), SAVE_EVERY_MS).unref();
  private saving?: Promise<void>;

  constructor(
    private readonly listed: ReadonlyMap<string, Source>,
    private readonly metrics: Telemetry['feed'],
    private readonly store: (secondsAgo: ReadonlyMap<string, number>) => Promise<void>,
  ) {}

  count(origin: Origin, outcome: MessageOutcome, contents?: Contents): void {
    const source = sourceOf(this.listed, origin);
    if (!this.heardAt.has(source)) this.startSeries(source);
    this.heardAt.set(source, performance.now());
    this.unsaved.add(source);
    this.metrics.messages({ source, outcome });
    if (outcome !== 'stored' || !contents) return;
    const { parts } = contents;
    countValues(this.metrics, source, parts);
    const measuredAt = newestValueAt(parts);
    if (measuredAt !== undefined) this.metrics.delay({ source }, (Date.now() - measuredAt) / 1000);
  }

  /** What cannot be saved now is saved the next time, with its age then. */
  save(): Promise<void> {
    if (this.saving || this.unsaved.size === 0) return this.saving ?? Promise.resolve();
    const sources = [...this.unsaved];
    this.unsaved.clear();
    const secondsAgo = new Map(sources.map((it) => [it, (performance.now() - this.heardAt.get(it)!) / 1000]));
    return (this.saving = this.store(secondsAgo)
      .catch(() => sources.forEach((source) => this.unsaved.add(source)))
      .finally(() => (this.saving = undefined)));
  }

  async stop(): Promise<void> {
    clearInterval(this.timer);
    await this.saving;
    await this.save();
  }

  /** An alert sees the first of a kind only if the counter was there before it. */
  private startSeries(source: string): void {
    for (const outcome of MESSAGE_OUTCOMES) this.metrics.messages({ source, outcome }, 0);
    for (const outcome of VALUE_OUTCOMES) this.metrics.values({ source, outcome }, 0);
  }
}

export const feedWatch = defineResource<FeedWatch>({
  async open(host) {
    // Opened first, the log is still open for the last save.
    const { dataSource } = await host.log();
    const { feed } = await host.use(telemetry);
    return new FeedWatch(listedSources(host), feed, (heard) => noteSourcesHeard(dataSource, heard));
  },
  close: (watch) => watch.stop(),
});

/** `acceptFragment`, counted under its source. A failure on this side counts as nothing, since the message comes again. */
export async function acceptWatched(
  host: DeliberatingHost,
  origin: Required<Pick<Origin, 'bytes'>> & Origin,
  sentAt?: Date,
): ReturnType<typeof acceptFragment> {
  const watch = await host.use(feedWatch);
  const contents = new Contents();
  try {
    const screen = (draft: Draft, stay?: Draft): Draft => contents.keep(draft, draft, stay);
    const accepted = await acceptFragment(host, origin.bytes, { sentAt, screen });
    watch.count(origin, accepted.stays.length > 0 ? 'stored' : 'passed_over', contents);
    return accepted;
  } catch (error) {
    if (error instanceof ErasedError) watch.count(origin, 'passed_over');
    else if (classify(error) === 'refused') watch.count(origin, 'refused');
    throw error;
  }
}
