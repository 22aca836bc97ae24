import type { ClinicalCase } from '#ehr/pure';
import type { Assignment, Evidence, FinalReport, Opinion, Prediction, Residual, Retrieval } from './events';

export interface Band {
  readonly name: string;
  /** The band holds risks from this value, up to the next band's. */
  readonly from: number;
  /** The share of held-out stays in this band that ended in death. */
  readonly observedMortality: number;
}

export interface MortalityState {
  readonly case: ClinicalCase;
  /** `rules`, or the language model's name. */
  readonly panel: string;
  /** What the panel votes on, the lowest first. */
  readonly bands: readonly Band[];
  readonly evidence?: Evidence;
  readonly assignment?: Assignment;
  /** By seat. */
  readonly retrievals: readonly Retrieval[];
  /** By round, then seat. */
  readonly opinions: readonly Opinion[];
  /** By round. */
  readonly residuals: readonly Residual[];
  readonly report?: FinalReport;
  readonly prediction?: Prediction;
}
