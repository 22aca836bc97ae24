import type { MortalityState } from '#mortality';

/** The gateway leaves the pinned values out. */
export type ServedState = Omit<MortalityState, 'pinned'>;
