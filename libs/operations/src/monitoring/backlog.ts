import type { Telemetry } from '#telemetry';
import type { Platform } from '../platform';

/** These are read from the log at each scrape, so every replica reports the same value. */
export function watchBacklog({ flow }: Telemetry, platform: Platform): void {
  flow.outboxAge(async () => [{ value: (await (await platform.log()).outbox.oldestAgeSeconds()) ?? 0 }]);
  flow.runnable(async () => [{ value: await platform.deliberations.countRunnable() }]);
}
