import type { ClinicalCase } from '#ehr/pure';
import type { EncoderPin } from '#knowledge/pure';
import type { BaselinePins, Fitted } from './pins';

// Whatever decides a result is in its request, so that a fork which changes that does not reuse the result.

export interface NetworkRequest {
  readonly kind: 'baseline.network';
  readonly summary?: string;
  readonly attachment: {
    readonly stay: ClinicalCase;
    readonly network: NonNullable<Fitted['network']>;
    readonly encoder?: EncoderPin;
  };
}

export interface NetworkResult {
  readonly risk: number;
}

export interface DiseasesRequest {
  readonly kind: 'baseline.diseases';
  readonly findings: readonly string[];
  readonly attachment: { readonly graph: NonNullable<BaselinePins['graph']>; readonly encoder: EncoderPin };
}

export interface DiseasesResult {
  readonly diseases: readonly { readonly name: string; readonly edges: readonly string[] }[];
}

/** What a training deliberation leaves in a store. */
export interface Entry {
  readonly store: 'examples' | 'correct' | 'mistakes';
  /** What it is found by. */
  readonly cue: string;
  readonly text: string;
}

export interface RecallRequest {
  readonly kind: 'baseline.recall';
  /** Absent where every entry is wanted. */
  readonly nearest?: { readonly cue: string; readonly count: number };
  readonly attachment: {
    readonly entries: readonly string[];
    readonly encoder?: EncoderPin;
    /** This patient's own entries would give the outcome away. */
    readonly except: Pick<ClinicalCase, 'caseId' | 'patientId'>;
  };
}

export interface RecallResult {
  readonly recalled: readonly { readonly id: string; readonly text: string }[];
  /** Entries that were erased or archived. */
  readonly lost: number;
}
