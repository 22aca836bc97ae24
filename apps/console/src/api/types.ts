import type { Failure, Pins, Review, Status, Subject, UsageTotals } from '#engine';
import type { Result } from '#platform';

/** The answer of `/v1/deliberations/{id}/replay`. An erased deliberation has no subject and no state. */
export interface Snapshot {
  readonly id: string;
  readonly workflow: string;
  readonly version: number;
  readonly subject: Subject;
  readonly forkOf?: string;
  readonly canFork: boolean;
  readonly sequence: number;
  readonly status: Status;
  readonly usage: UsageTotals;
  readonly failure?: Failure;
  readonly reviews: readonly (Review & { readonly time: string })[];
  readonly waitingOn: readonly { readonly step: string; readonly request: unknown }[];
  readonly pins: Pins;
  readonly settings: unknown;
  readonly result: Result;
  readonly state: unknown;
}
