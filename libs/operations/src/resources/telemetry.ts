import type { Telemetry } from '#telemetry';
import { countCommit } from '../monitoring/commits';
import { logCommit } from '../monitoring/commit-log';
import { watchBacklog } from '../monitoring/backlog';
import { startSeries } from '../monitoring/first-series';
import { defineResource } from '../resource';

/** Counts what the platform does from the moment it is opened, so a service opens it before any work. */
export const telemetry = defineResource<Telemetry>({
  async open(platform) {
    const { createLogger, Telemetry } = await import('#telemetry');
    const isService = platform.mode === 'service';
    const level = platform.settings.logLevel ?? (isService ? 'info' : 'warn');
    const monitor = new Telemetry(createLogger({ level, format: isService ? 'json' : 'plain' }));
    // Nothing scrapes a command, and it prints its own results.
    if (!isService) return monitor;

    monitor.watchProcess();
    startSeries(monitor, platform);
    watchBacklog(monitor, platform);
    platform.signals.on('worked', ({ workflow, stage, seconds }) =>
      monitor.flow.stageDuration({ workflow, stage }, seconds),
    );
    platform.signals.on('committed', (commit) => {
      countCommit(monitor, commit);
      logCommit(monitor.logger, commit);
    });
    return monitor;
  },
});
