import { rm, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { ConsiliumError, messageOf } from '#engine';
import { namesIn, unlessMissing, writeAtomically } from '../files';
import type { Progress } from '../progress';

/** A model that cannot be had now. The product then goes on without it, and says so. */
export class ModelUnavailableError extends ConsiliumError {}

export class HubSilentError extends ModelUnavailableError {}

export interface Download {
  readonly url: string;
  readonly path: string;
  readonly label: string;
  /** How long the hub may stay silent, before its answer or in the middle of it. */
  readonly patienceSeconds: number;
  readonly progress: Progress;
}

const BAR_FROM_BYTES = 5e6;
const ABANDONED_AFTER_MS = 3_600_000;

/** Counts ticks and not time, so that a busy event loop is not taken for a silent network. */
function watchdog(seconds: number): { signal: AbortSignal; reset(): void; stop(): void } {
  const controller = new AbortController();
  let quietTicks = 0;
  const timer = setInterval(() => ++quietTicks > seconds * 4 && controller.abort(), 250);
  return { signal: controller.signal, reset: () => (quietTicks = 0), stop: () => clearInterval(timer) };
}

async function removeAbandonedDrafts(path: string): Promise<void> {
  for (const name of await namesIn(dirname(path))) {
    if (!name.startsWith(basename(path)) || !name.endsWith('.partial')) continue;
    const draft = join(dirname(path), name);
    const changedAt = (await unlessMissing(stat(draft)))?.mtimeMs ?? Infinity;
    if (Date.now() - changedAt > ABANDONED_AFTER_MS) await rm(draft, { force: true });
  }
}

/** Returns false where the hub has no such file. A broken transfer leaves nothing at `path`. */
export async function download({ url, path, label, patienceSeconds, progress }: Download): Promise<boolean> {
  const { EnvHttpProxyAgent, fetch } = await import('undici');
  // It follows HTTPS_PROXY, HTTP_PROXY and NO_PROXY. A download holds nothing of any patient.
  const dispatcher = new EnvHttpProxyAgent();
  const silence = watchdog(patienceSeconds);
  const { host } = new URL(url);
  try {
    const response = await fetch(url, { signal: silence.signal, dispatcher });
    // A filtering proxy answers with its own page, which must not be cached as a model.
    const isPage = response.headers.get('content-type')?.startsWith('text/html');
    if (!response.ok || !response.body || isPage) {
      await response.body?.cancel();
      if (response.status === 404) return false;
      throw new Error(response.ok ? 'it sent a web page' : `HTTP ${response.status}`);
    }
    const size = Number(response.headers.get('content-length'));
    const bar = size > BAR_FROM_BYTES ? progress(`Downloading ${label} (MB)`, Math.round(size / 1e6)) : undefined;
    async function* received(body: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
      let bytes = 0;
      for await (const chunk of body) {
        silence.reset();
        bar?.update(Math.round((bytes += chunk.length) / 1e6));
        yield chunk;
      }
      silence.stop();
    }
    await removeAbandonedDrafts(path);
    await writeAtomically(path, received(response.body)).finally(() => bar?.stop());
    return true;
  } catch (error) {
    if (silence.signal.aborted) throw new HubSilentError(`${host} was silent for ${patienceSeconds} s`);
    const cause = messageOf((error as Error).cause ?? error);
    throw new ModelUnavailableError(`${label} could not be downloaded from ${host} (${cause})`);
  } finally {
    silence.stop();
    await dispatcher.destroy();
  }
}
