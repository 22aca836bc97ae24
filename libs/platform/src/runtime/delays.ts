import { dueAttempts, type Deliberation } from '#engine';
import type { ServerOutage } from '#event-log';
import type { Host } from '../host';

const RENEW_EVERY_MS = 10_000;

export const SEARCH_SERVER = 'search';
export const modelServer = (provider: string): string => `model/${provider}`;

/** Returns what tells the log that a server fails for a cause, or with none that it answers. It writes only changes. */
export function outageNotes(host: Pick<Host, 'log'>): (server: string, cause: string | undefined) => void {
  const told = new Map<string, { readonly cause: string | undefined; readonly at: number }>();
  let writing = Promise.resolve();
  return (server, cause) => {
    const last = told.get(server);
    if (last && last.cause === cause && (!cause || performance.now() - last.at < RENEW_EVERY_MS)) return;
    told.set(server, { cause, at: performance.now() });
    writing = writing
      .then(async () => {
        const { serverOutages } = await host.log();
        await (cause ? serverOutages.note(server, cause) : serverOutages.end(server));
      })
      // No call waits for its note. The next one writes it again.
      .catch(() => void told.delete(server));
  };
}

/** The outage that keeps a deliberation's next steps from being done, if there is one. */
export async function delayOf(host: Pick<Host, 'log'>, deliberation: Deliberation): Promise<ServerOutage | undefined> {
  const servers = dueAttempts(deliberation).flatMap(({ request }) => {
    const { kind, provider = '' } = (request ?? {}) as { kind?: string; provider?: string };
    return kind === 'chat' ? modelServer(provider) : kind === 'search' ? SEARCH_SERVER : [];
  });
  return servers.length > 0 ? (await host.log()).serverOutages.find(servers) : undefined;
}
