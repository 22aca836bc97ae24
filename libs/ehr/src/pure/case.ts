export interface Profile {
  readonly age?: number;
  readonly sex?: 'male' | 'female';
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
  readonly source?: string;
}

/** A stay as Consilium understands it, with observations sorted by hour and variable. */
export interface ClinicalCase {
  readonly caseId: string;
  readonly patientId?: string;
  readonly encounterId?: string;
  readonly profile: Profile;
  readonly observations: readonly Observation[];
  readonly warnings: readonly string[];
}
