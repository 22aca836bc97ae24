import { loadSettings, Platform, type Mode, type SettingsFlags } from '#operations';
import { prepareDataFolder, scratchFolder } from './data-folder';

/** A platform in this process, on a scratch data folder unless `env` names one. The caller closes it. */
export async function openTestPlatform(
  flags: SettingsFlags = {},
  env: NodeJS.ProcessEnv = {},
  mode?: Mode,
): Promise<Platform> {
  const dataDir = env.CONSILIUM_DATA_DIR ?? scratchFolder();
  if (!env.CONSILIUM_DATA_DIR && !env.CONSILIUM_DATABASE_URL) await prepareDataFolder(dataDir);
  return Platform.open(loadSettings(flags, { ...env, CONSILIUM_DATA_DIR: dataDir }), mode);
}
