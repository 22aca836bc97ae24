import { join } from 'node:path';
import { messageOf } from '#engine';
import { describeDatabase, isOutage, Keyring, sealLog } from '#event-log';
import type { Platform } from '../platform';
import { defineResource } from '../resource';
import type { Settings } from '../settings/schema';

export function keyringOf({ audit, dataDir, databaseUrl }: Settings): Keyring {
  return new Keyring(audit.keyDir ?? join(dataDir, 'keys'), databaseUrl ? describeDatabase(databaseUrl) : 'embedded');
}

/** A failure is only a warning: the events are safe, and a later checkpoint will cover them. */
export async function seal(platform: Platform): Promise<void> {
  try {
    await sealLog((await platform.log()).dataSource, keyringOf(platform.settings));
  } catch (error) {
    if (!isOutage(error)) platform.signals.emit('warning', messageOf(error));
  }
}

/** Writes checkpoints at intervals, and on closing. A command that has appended nothing signs nothing. */
export const sealer = defineResource({
  async open(platform: Platform): Promise<{ stop(): Promise<void> }> {
    await platform.log();
    let isWriter = platform.mode === 'service';
    let sealing: Promise<void> | undefined;
    const sealIfWriter = (): Promise<void> | undefined =>
      isWriter ? (sealing ??= seal(platform).finally(() => (sealing = undefined))) : undefined;
    platform.signals.once('committed', () => (isWriter = true));
    const timer = setInterval(() => void sealIfWriter(), platform.settings.audit.checkpointSeconds * 1000).unref();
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
