import { z } from 'zod';
import { atHourSchema, fhirReferencesSchema, LONGEST_ID, patientIdentifierSchema, VARIABLES } from '#ehr/pure';

const time = z.iso.datetime({ offset: true, local: true });

/** The plain form of a case, for a producer to write against. The readers take other forms too. */
export const caseSchema = z.object({
  caseId: z.string().min(1).max(LONGEST_ID),
  patientId: z.string().min(1).max(LONGEST_ID).optional(),
  patientIdentifiers: z.array(patientIdentifierSchema).optional(),
  encounterId: z.string().min(1).max(LONGEST_ID).optional(),
  fhirReferences: fhirReferencesSchema.optional().describe('The ids that a FHIR server has, such as `Patient/p1`.'),
  atHour: atHourSchema.optional().describe('Where the 48 hours end. Default: the first 48 hours.'),
  profile: z
    .object({
      age: z.number().min(0).optional(),
      sex: z.enum(['male', 'female']).optional(),
      careUnit: z.string().optional(),
      admittedAt: time.optional().describe('Admission to the ICU. Needed where observations have `time`.'),
      ward: z.string().optional(),
      bed: z.string().optional(),
      baselineCreatinine: z.number().positive().optional().describe('In mg/dL.'),
      chronicDialysis: z.boolean().optional(),
    })
    .optional(),
  observations: z.array(
    z.object({
      variable: z.enum(VARIABLES.map(({ name }) => name)),
      hour: z.number().optional().describe('Since admission to the ICU. Give this or `time`.'),
      time: time.optional(),
      endHour: z.number().optional().describe('When an infusion or other support stopped. Or give `endTime`.'),
      endTime: time.optional(),
      value: z.number(),
      unit: z.string().optional().describe("UCUM. Default: the variable's canonical unit."),
      source: z.string().optional(),
    }),
  ),
});
