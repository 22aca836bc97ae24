import { userInfo } from 'node:os';
import type { Mode, Platform, SettingsFlags } from '#platform';
import type { RunningStages } from '#stages';
import { warn } from './output';
import { tuneV8 } from './tune-v8';

const STAND_IN_AFTER_MS = 5000;

export interface PlatformNeeds {
  /** The workflow that bare `--set` keys and `--preset` are meant for. */
  readonly workflow?: string;
  /** Runs the stages in this process. With `unless-streaming`, a platform on Kafka gets the first chance to do the work. */
  readonly stages?: boolean | 'unless-streaming';
  readonly mode?: Mode;
}

/** Opens the platform for one command, and closes it whatever happens. */
export async function withPlatform<Value>(
  flags: SettingsFlags,
  needs: PlatformNeeds,
  action: (platform: Platform) => Promise<Value>,
): Promise<Value> {
  const { loadSettings, openPlatform } = await import('#product');
  tuneV8();
  const { config, set, preset, bundle, concurrency } = flags;
  const settings = loadSettings({ config, set, preset, bundle, concurrency, workflow: needs.workflow });
  const platform = openPlatform(settings, needs.mode);
  if (platform.mode === 'command') platform.signals.on('warning', (message) => warn(`warning: ${message}`));
  let stages: Promise<RunningStages> | undefined;
  const start = (): Promise<RunningStages> =>
    (stages = import('#stages').then(({ startStages }) => startStages(platform)));
  const defers = needs.stages === 'unless-streaming' && settings.kafka.brokers.length > 0;
  // Work that no service has claimed is woken again later, and this process then takes it.
  const standIn = defers ? setTimeout(() => void start().catch(() => undefined), STAND_IN_AFTER_MS) : undefined;
  try {
    if (needs.stages && !defers) await start();
    return await action(platform);
  } finally {
    clearTimeout(standIn);
    await stages?.then(
      (running) => running.stop(),
      () => undefined,
    );
    await platform.close();
  }
}

/** Who the access log says is at the keyboard. */
export function actor(): string {
  try {
    return `cli:${userInfo().username}`;
  } catch {
    // A container may run under a user id that has no name.
    return `cli:uid-${process.getuid?.()}`;
  }
}
