import { z } from 'zod';
import { patientIdentifierSchema } from '#ehr/pure';
import type { EventOf } from '#engine';

export const OUTCOME = 'outcome';

const namesSchema = z.object({
  patientId: z.string().optional(),
  patientIdentifiers: z.array(patientIdentifierSchema).readonly().optional(),
});
export type Names = z.infer<typeof namesSchema>;

/** One thing that was said of how a stay ended. Times are epoch milliseconds. */
const statementSchema = z.object({
  /** `stated` by a person or a file, or a feed's discharge `disposition` or death `indicator`. */
  basis: z.enum(['stated', 'disposition', 'indicator']),
  /** Death in hospital. Absent where what was said before is taken back. */
  died: z.boolean().optional(),
  /** When the patient died, or left alive. */
  at: z.number().optional(),
  /** When the hospital stay began. */
  admitted: z.number().optional(),
  /** When its sender wrote it. */
  issued: z.number().optional(),
});
export type Statement = z.infer<typeof statementSchema>;

const reportSchema = statementSchema.extend({
  ...namesSchema.shape,
  receivedAt: z.number(),
  by: z.string().optional(),
});
export type Reported = z.infer<typeof reportSchema>;

export const outcomeInputSchema = z.strictObject({ caseId: z.string().min(1), first: reportSchema });
export type OutcomeInput = z.infer<typeof outcomeInputSchema>;

export const eventSchemas = { 'outcome.reported': reportSchema };
export type OutcomeEvent = EventOf<typeof eventSchemas>;
