import type { Failure, Opening, Pinned, RecordedEvent, Review, Status, UsageTotals } from '#engine';

/** A deliberation as it stood after its last event here. */
export interface DeliberationView<State = unknown> {
  readonly id: string;
  readonly opening: Opening;
  readonly pinned: Pinned;
  readonly status: Status;
  readonly state: State;
  readonly usage: UsageTotals;
  readonly failure?: Failure;
  readonly reviews: readonly (Review & { readonly time: string })[];
  /** The requests that wait for a person, by step key. */
  readonly waitingOn: readonly { readonly step: string; readonly request: unknown }[];
  readonly events: readonly RecordedEvent[];
}
