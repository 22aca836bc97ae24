import { join } from 'node:path';
import { messageOf } from '#engine';
import { describeDatabase, hasUnsealed, isOutage, Keyring, originOf, sealLog } from '#event-log';
import { CheckpointTopic } from '../bus/checkpoint-topic';
import { kafka } from '../bus/kafka';
import { defineResource, type Host } from '../host';
import type { Settings } from '../settings/schema';

export function keyringOf({ audit, dataDir, databaseUrl }: Settings): Keyring {
  return new Keyring(audit.keyDir ?? join(dataDir, 'keys'), databaseUrl ? describeDatabase(databaseUrl) : 'embedded');
}

export type SealNeeds = Pick<Host, 'log' | 'settings' | 'signals' | 'use'>;

/** A failure is only a warning: the events are safe, and a later checkpoint will cover them. */
export async function seal(host: SealNeeds, { always = false } = {}): Promise<void> {
  try {
    const { dataSource } = await host.log();
    const [keyring, topic] = [keyringOf(host.settings), CheckpointTopic.of(host)];
    if (topic) {
      if (!always && !(await hasUnsealed(dataSource))) return;
      keyring.adopt(await topic.read());
    }
    const newest = await sealLog(dataSource, keyring, { always });
    if (newest) await topic?.keep(keyring.copyOf(newest));
  } catch (error) {
    if (!isOutage(error)) host.signals.emit('warning', messageOf(error));
  }
}

/** Accepts the log as it stands, after a restore. */
export async function forgetCheckpoint(host: SealNeeds): Promise<void> {
  const { manager } = (await host.log()).dataSource;
  await CheckpointTopic.of(host)?.forget();
  keyringOf(host.settings).forgetAnchors(await originOf(manager));
  await seal(host, { always: true });
}

/** Writes checkpoints at intervals, and on closing. A command that has appended nothing signs nothing. */
export const sealer = defineResource({
  async open(host: Host): Promise<{ stop(): Promise<void> }> {
    await host.log();
    // Opened first, so that it is still open for the last checkpoint. Its faults show when it is used.
    if (CheckpointTopic.of(host)) await host.use(kafka).catch(() => undefined);
    let isWriter = host.mode === 'service';
    let sealing: Promise<void> | undefined;
    const sealIfWriter = (): Promise<void> | undefined =>
      isWriter ? (sealing ??= seal(host).finally(() => (sealing = undefined))) : undefined;
    host.signals.once('committed', () => (isWriter = true));
    const timer = setInterval(() => void sealIfWriter(), host.settings.audit.checkpointSeconds * 1000).unref();
    return {
      async stop(): Promise<void> {
        clearInterval(timer);
        await sealing;
        await sealIfWriter();
      },
    };
  },
  close: (running) => running.stop(),
});
