import type { Telemetry } from '#telemetry';
import { defineResource } from '../host';
import type { Committed } from '../signals';
import { watchBacklog } from './backlog';
import { logCommit } from './commit-log';
import { countCommit } from './commits';
import { startSeries } from './first-series';

/** Counts what the process does from the moment it is opened, so a service opens it before any work. */
export const telemetry = defineResource<Telemetry>({
  async open(host) {
    const { createLogger, Telemetry } = await import('#telemetry');
    const isService = host.mode === 'service';
    const level = host.settings.logLevel ?? (isService ? 'info' : 'warn');
    const monitor = new Telemetry(createLogger({ level, format: isService ? 'json' : 'plain' }));
    // Nothing scrapes a command, and it prints its own results.
    if (!isService) return monitor;

    monitor.watchProcess();
    startSeries(monitor, host);
    watchBacklog(monitor, host);
    const counters = new Map<string, ((commit: Committed) => void) | undefined>();
    for (const name of host.workflows.names)
      counters.set(name, await host.workflows.get(name).metrics?.(monitor, host));
    host.signals.on('worked', ({ workflow, stage, seconds }) =>
      monitor.flow.stageDuration({ workflow, stage }, seconds),
    );
    host.signals.on('committed', (commit) => {
      if (host.workflows.get(commit.workflow).annotates) return counters.get(commit.workflow)?.(commit);
      countCommit(monitor, commit, counters.get(commit.workflow));
      logCommit(monitor.logger, commit, host.workflows.get(commit.workflow));
    });
    return monitor;
  },
});
