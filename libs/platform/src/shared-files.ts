import { SharedFiles, type FileStore } from '#event-log';
import type { Host } from './host';
import { retryThroughOutage, type OutagePolicy } from './runtime/outages';

/** Undefined on the embedded store, whose processes all have the one data folder. */
export function sharedFiles(host: OutagePolicy & Pick<Host, 'log' | 'settings'>, kind: string): FileStore | undefined {
  if (!host.settings.databaseUrl) return undefined;
  return new SharedFiles(
    (sql, values) => retryThroughOutage(host, async () => (await host.log()).dataSource.query(sql, values)),
    kind,
  );
}
