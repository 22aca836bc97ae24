import type { InputOptions } from '#ehr';
import { defineResource } from '../resource';

/** How this site's messages are read: the `input` settings, with their mapping file. */
export const inputs = defineResource({
  open: async ({ settings }): Promise<InputOptions> => (await import('#ehr')).loadInputOptions(settings.input),
});
