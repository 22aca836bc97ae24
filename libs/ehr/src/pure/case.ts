import { z } from 'zod';
import { compareText } from '#engine';
import { findVariable } from './catalogue';

/** A case covers this many hours, both ends included. */
export const WINDOW_HOURS = 48;

/** In characters, for a case, a patient and an encounter. */
export const LONGEST_ID = 256;

/** The kinds of unit in PhysioNet 2012. A site's other units keep their own names. */
export const CARE_UNITS = ['coronary', 'cardiac_surgery', 'medical', 'surgical'] as const;

export interface Profile {
  readonly age?: number;
  readonly sex?: 'male' | 'female';
  /** One of `CARE_UNITS`, or a site's own name. */
  readonly careUnit?: string;
  /** ISO 8601. It never reaches a feature or a prompt. */
  readonly admittedAt?: string;
  /** Where the patient lies now. Neither reaches a feature or a prompt. */
  readonly ward?: string;
  readonly bed?: string;
  /** In mg/dL, from before this illness. */
  readonly baselineCreatinine?: number;
  readonly chronicDialysis?: boolean;
}

/** One of a patient's identifiers. The same value from another authority is another patient's. */
export const patientIdentifierSchema = z.object({ value: z.string().min(1), authority: z.string().optional() });
export type PatientIdentifier = z.infer<typeof patientIdentifierSchema>;

/** Such as `Patient/p1`. Only an id that came as a FHIR resource's own can be referred to on a FHIR server. */
export const fhirReferencesSchema = z.array(z.string().max('Encounter/'.length + LONGEST_ID)).max(2);

/** Each identifier once, in a fixed order. */
export function identifierSet(identifiers: readonly PatientIdentifier[]): PatientIdentifier[] {
  const byKey = new Map(identifiers.map((it) => [JSON.stringify([it.authority ?? '', it.value]), it]));
  return [...byKey].sort(([a], [b]) => compareText(a, b)).map(([, identifier]) => identifier);
}

/** Where a window is asked to end: at an hour since ICU admission, or at the record's last value. */
export const atHourSchema = z.union([z.number().min(0), z.literal('latest')]);
export type AtHour = z.infer<typeof atHourSchema>;

/** One measurement, in its variable's canonical unit. */
export interface Observation {
  readonly variable: string;
  /** Hours since ICU admission, whatever the window. */
  readonly hour: number;
  readonly value: number;
  /** Free text. Readers write `cuff` for a non-invasive pressure and `pulse oximetry` for SpO2. */
  readonly source?: string;
  /** The value lasts, and was charted at this hour, before the window. `hour` is then the window's start. */
  readonly since?: number;
}

const variableSchema = z.string().refine((name) => findVariable(name) !== undefined, 'not a variable of the catalogue');

const sittingSchema = z.object({
  hour: z.number(),
  /** Absent where the data were too few for one. */
  risk: z.number().min(0).max(1).optional(),
  critical: z.array(z.object({ variable: variableSchema, value: z.number() })).readonly(),
  support: z.array(variableSchema).readonly(),
});

/** A stay as Consilium understands it, with observations sorted by hour, variable and value. */
export interface ClinicalCase {
  readonly caseId: string;
  readonly patientId?: string;
  /** All the identifiers that the patient is known by. */
  readonly patientIdentifiers?: readonly PatientIdentifier[];
  readonly encounterId?: string;
  /** Those of `patientId` and `encounterId` that are the ids of FHIR resources. */
  readonly fhirReferences?: readonly string[];
  /** Where the window ends. Absent for a stay's first 48 hours, which is what a case gets unless it asks. */
  readonly atHour?: number;
  /** Where the window begins. Absent means 0. */
  readonly fromHour?: number;
  /** How far the record goes on after the window. Absent means 0. */
  readonly unreadHours?: number;
  /** How a live stay stood when its panel last sat, so that the next can be told what has changed. */
  readonly previous?: z.infer<typeof sittingSchema>;
  readonly profile: Profile;
  readonly observations: readonly Observation[];
  readonly warnings: readonly string[];
}

/** A case that has been through intake. What users send is looser, and goes through a reader. */
export const clinicalCaseSchema: z.ZodType<ClinicalCase> = z.strictObject({
  caseId: z.string().min(1),
  patientId: z.string().optional(),
  patientIdentifiers: z.array(patientIdentifierSchema).optional(),
  encounterId: z.string().optional(),
  fhirReferences: fhirReferencesSchema.optional(),
  atHour: z.number().min(0).optional(),
  fromHour: z.number().min(0).optional(),
  unreadHours: z.number().min(0).optional(),
  previous: sittingSchema.optional(),
  profile: z.strictObject({
    age: z.number().min(0).optional(),
    sex: z.enum(['male', 'female']).optional(),
    careUnit: z.string().optional(),
    admittedAt: z.string().optional(),
    ward: z.string().optional(),
    bed: z.string().optional(),
    baselineCreatinine: z.number().positive().optional(),
    chronicDialysis: z.boolean().optional(),
  }),
  observations: z.array(
    z.strictObject({
      variable: variableSchema,
      hour: z.number().min(0),
      value: z.number(),
      source: z.string().optional(),
      since: z.number().optional(),
    }),
  ),
  warnings: z.array(z.string()),
});

export function compareObservations(a: Observation, b: Observation): number {
  return (
    a.hour - b.hour ||
    compareText(a.variable, b.variable) ||
    a.value - b.value ||
    compareText(a.source ?? '', b.source ?? '')
  );
}
