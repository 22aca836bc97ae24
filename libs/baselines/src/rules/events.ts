import { z } from 'zod';
import type { EventOf, Step } from '#engine';

/** The panel's own stage, so that baselines need no service. */
export const STAGE = 'consultation';

export const eventSchemas = {
  /** `key` is the step's, and `by` says who answered, for a reader. */
  'baseline.step.taken': z.object({ key: z.string(), by: z.string(), answer: z.record(z.string(), z.unknown()) }),
};

export type BaselineEvent = EventOf<typeof eventSchemas>;
export type BaselineStep = Step<BaselineEvent>;
export type Turn = BaselineEvent['data'];
