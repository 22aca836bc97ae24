import { z } from 'zod';
import { VARIABLES } from '#ehr/pure';

const time = z.iso.datetime({ offset: true, local: true });

/** The plain form of a case, for a producer to write against. The readers take other forms too. */
export const caseSchema = z.object({
  caseId: z.string().min(1).max(256),
  patientId: z.string().min(1).max(256).optional(),
  encounterId: z.string().min(1).max(256).optional(),
  profile: z
    .object({
      age: z.number().min(0).optional(),
      sex: z.enum(['male', 'female']).optional(),
      careUnit: z.string().optional(),
      admittedAt: time.optional().describe('Admission to the ICU. Needed where observations have `time`.'),
    })
    .optional(),
  observations: z.array(
    z.object({
      variable: z.enum(VARIABLES.map(({ name }) => name)),
      hour: z.number().optional().describe('Since admission to the ICU. Give this or `time`.'),
      time: time.optional(),
      value: z.number(),
      unit: z.string().optional().describe("UCUM. Default: the variable's canonical unit."),
      source: z.string().optional(),
    }),
  ),
});
