import type { DeliberatingHost } from '#platform';

/** Enough cases at once to fill the model's slots, or with the rules panel to share each commit. */
export const casesInFlight = ({ settings }: DeliberatingHost): number => Math.max(32, settings.llm.concurrency);
