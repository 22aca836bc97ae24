import { z } from 'zod';
import { compareText } from '#engine';
import { findVariable } from './catalogue';

/** A case covers this many hours from ICU admission, both ends included. */
export const WINDOW_HOURS = 48;

/** The kinds of unit in PhysioNet 2012. A site's other units keep their own names. */
export const CARE_UNITS = ['coronary', 'cardiac_surgery', 'medical', 'surgical'] as const;

export interface Profile {
  readonly age?: number;
  readonly sex?: 'male' | 'female';
  /** One of `CARE_UNITS`, or a site's own name. */
  readonly careUnit?: string;
  /** ISO 8601. It never reaches a feature or a prompt. */
  readonly admittedAt?: string;
}

/** One measurement, in its variable's canonical unit. */
export interface Observation {
  readonly variable: string;
  /** Hours since ICU admission, from 0 to 48. */
  readonly hour: number;
  readonly value: number;
  /** Free text. Readers write `cuff` for a non-invasive pressure and `pulse oximetry` for SpO2. */
  readonly source?: string;
}

/** A stay as Consilium understands it, with observations sorted by hour, variable and value. */
export interface ClinicalCase {
  readonly caseId: string;
  readonly patientId?: string;
  readonly encounterId?: string;
  readonly profile: Profile;
  readonly observations: readonly Observation[];
  readonly warnings: readonly string[];
}

/** A case that has been through intake. What users send is looser, and goes through a reader. */
export const clinicalCaseSchema: z.ZodType<ClinicalCase> = z.strictObject({
  caseId: z.string().min(1),
  patientId: z.string().optional(),
  encounterId: z.string().optional(),
  profile: z.strictObject({
    age: z.number().min(0).optional(),
    sex: z.enum(['male', 'female']).optional(),
    careUnit: z.string().optional(),
    admittedAt: z.string().optional(),
  }),
  observations: z.array(
    z.strictObject({
      variable: z.string().refine((name) => findVariable(name) !== undefined, 'not a variable of the catalogue'),
      hour: z.number().min(0).max(WINDOW_HOURS),
      value: z.number(),
      source: z.string().optional(),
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
