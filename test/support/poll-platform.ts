import type { Port } from '#engine';
import type { OutboxMessage } from '#event-log';
import type { Platform } from '#operations';
import { workflows } from '#operations/workflows/registry';
import { openTestPlatform } from './platform';
import { pollRegistration, votePort } from './poll-workflow';

export interface PollPlatform {
  readonly platform: Platform;
  readonly published: OutboxMessage[];
  /** False leaves messages undelivered, as if they were lost. */
  delivers: boolean;
  vote<Chosen extends Port>(port: Chosen): Chosen;
}

/** A platform that runs the poll workflow, with the outbox wired straight to the stages. */
export async function openPollPlatform(env: NodeJS.ProcessEnv): Promise<PollPlatform> {
  workflows.register(pollRegistration);
  const platform = await openTestPlatform({}, env);
  const { outbox } = await platform.log();
  const harness: PollPlatform = {
    platform,
    published: [],
    delivers: true,
    vote: (port) => (platform.providedPorts.set('vote', port), port),
  };
  harness.vote(votePort());
  outbox.subscribe((messages) => {
    harness.published.push(...messages);
    for (const { streamId, due } of harness.delivers ? messages : []) {
      due.forEach((stage) => void platform.work(streamId, stage).catch(() => undefined));
    }
  });
  return harness;
}
