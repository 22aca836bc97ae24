// The messages of CDS Hooks 2.0, as far as this service reads or writes them. Clients may add fields.
import { z } from 'zod';
import { RECORD_NUMBER, RESOURCE_ID, type Chart } from './match';

const MOST_IDENTIFIERS = 50;

const id = z.string().min(1).max(256);
const optional = <Schema extends z.ZodType>(schema: Schema): z.ZodCatch<z.ZodOptional<Schema>> =>
  schema.optional().catch(undefined);

export const SERVICE = {
  id: 'consilium-mortality',
  hook: 'patient-view',
  title: 'Consilium: ICU risk and critical values',
  description: 'For a patient in the ICU: the risk of death in hospital, what is critical, and how old the data are.',
  prefetch: { patient: 'Patient/{{context.patientId}}' },
};

export const discoverySchema = z.object({
  services: z.array(z.looseObject({ id: z.string(), hook: z.string(), description: z.string() })),
});

export const callSchema = z.object({
  hook: z.literal(SERVICE.hook),
  hookInstance: z.string().optional(),
  fhirServer: z.string().nullish().describe('It is never called.'),
  context: z.object({ patientId: id, userId: id.nullish() }),
  prefetch: z
    .record(z.string(), z.unknown())
    .nullish()
    .describe(
      '`patient` is the Patient, whose identifiers are matched too, and whose sex and birth date can rule a match out.',
    ),
});
export type Call = z.infer<typeof callSchema>;

export const cardSchema = z.object({
  uuid: z.uuid(),
  summary: z.string().max(139),
  detail: z.string().describe('Markdown.'),
  indicator: z.enum(['info', 'warning', 'critical']),
  source: z.object({ label: z.string() }),
  links: z.array(z.object({ label: z.string(), url: z.url(), type: z.literal('absolute') })),
});
export type Card = z.infer<typeof cardSchema>;

const feedbackItemSchema = z.object({
  card: z.guid(),
  outcome: z.enum(['accepted', 'overridden']),
  outcomeTimestamp: z.string().max(64).optional(),
  overrideReason: z
    .object({
      reason: z
        .object({ code: id, display: z.string().max(1000) })
        .partial()
        .optional(),
      userComment: z.string().max(8000).optional(),
    })
    .optional(),
});
export type Feedback = z.infer<typeof feedbackItemSchema>;
export const feedbackSchema = z.object({ feedback: z.array(feedbackItemSchema).max(100) });

const identifierSchema = z.object({
  value: id,
  system: optional(z.string()),
  assigner: optional(z.object({ display: z.string() })),
  type: optional(z.object({ coding: z.array(z.object({ system: z.string().optional(), code: z.string() })) })),
});
const patientSchema = z.object({
  resourceType: z.literal('Patient'),
  id: optional(z.string()),
  identifier: z.array(optional(identifierSchema)).catch([]),
  gender: optional(z.enum(['male', 'female'])),
  birthDate: optional(z.string().regex(/^\d{4}(-\d\d){0,2}$/)),
});

/** The chart that is open. A prefetched Patient who is somebody else adds nothing. */
export function chartOf({ context, prefetch, fhirServer }: Call): Chart {
  const value = context.patientId.replace(/^Patient\//, '');
  const patient = Object.values(prefetch ?? {})
    .map((resource) => patientSchema.safeParse(resource).data)
    .find((it) => it && (it.id ?? value) === value);
  const identifiers = (patient?.identifier ?? []).slice(0, MOST_IDENTIFIERS).flatMap((it) => it ?? []);
  const listed = identifiers.map(({ value, system, assigner, type }) => ({
    value,
    system,
    assigner: assigner?.display,
    type: type?.coding.find(({ system = 'v2-0203' }) => system.endsWith('0203'))?.code,
  }));
  // Some EHRs open a chart by its record number. One that lists a record number apart has given its server's id.
  const kind = listed.some(({ type = '' }) => RECORD_NUMBER.test(type)) ? RESOURCE_ID : undefined;
  // The FHIR reader names the authority of a server's own ids in this way.
  const own = { value, type: kind, assigner: fhirServer?.replace(/\/*$/, '/Patient') };
  return { ids: [own, ...listed], sex: patient?.gender, birthDate: patient?.birthDate };
}
