import { userInfo } from 'node:os';
import type { Mode, Platform, SettingsFlags } from '#operations';
import { warn } from './output';

export interface PlatformNeeds {
  /** The workflow that bare `--set` keys and `--preset` are meant for. */
  readonly workflow?: string;
  /** Runs the stages in this process. With `unless-streaming`, a platform on Kafka is left to do the work. */
  readonly stages?: boolean | 'unless-streaming';
  readonly mode?: Mode;
}

/** Opens the platform for one command, and closes it whatever happens. */
export async function withPlatform<Value>(
  flags: SettingsFlags,
  needs: PlatformNeeds,
  action: (platform: Platform) => Promise<Value>,
): Promise<Value> {
  const { loadSettings, Platform } = await import('#operations');
  const { config, set, preset, bundle, concurrency } = flags;
  const settings = loadSettings({ config, set, preset, bundle, concurrency, workflow: needs.workflow });
  const platform = await Platform.open(settings, needs.mode);
  if (platform.mode === 'command') platform.signals.on('warning', (message) => warn(`warning: ${message}`));
  const runsStages = needs.stages === 'unless-streaming' ? settings.kafka.brokers.length === 0 : needs.stages;
  try {
    const stages = runsStages ? await (await import('#stages')).startStages(platform) : undefined;
    try {
      return await action(platform);
    } finally {
      await stages?.stop();
    }
  } finally {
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
