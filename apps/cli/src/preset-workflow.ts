import { UsageError } from '#engine';
import type { SettingsFlags } from '#platform';

const MORTALITY = 'mortality';
const BASELINE = 'baseline';

/** The workflow that judges ICU stays under these flags: the baselines have one of their own. */
export async function stayWorkflow({ preset }: SettingsFlags): Promise<typeof MORTALITY | typeof BASELINE> {
  if (preset === undefined) return MORTALITY;
  const { workflows } = await import('#product');
  const names = [MORTALITY, BASELINE] as const;
  const presetsOf = (name: string): string[] => Object.keys(workflows.get(name).presets ?? {});
  const found = names.find((name) => presetsOf(name).includes(preset));
  if (!found) throw new UsageError(`unknown preset '${preset}'. Known: ${names.flatMap(presetsOf).join(', ')}.`);
  return found;
}
