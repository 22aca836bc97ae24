import type { SettingsFlags } from '#platform';

/** A fork's changes are its own, but an address or a path is also a setting of this process, whose stages will need it. */
export function processFlags(flags: SettingsFlags): SettingsFlags {
  const set = flags.set?.filter((assignment) => /^\s*((llm|knowledge|umls)\.|bundle\s*=)/.test(assignment));
  return { ...flags, set, preset: undefined };
}
