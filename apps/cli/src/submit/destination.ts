import type { ClinicalCase } from '#ehr/pure';
import type { StatedOutcome } from '#outcome/rules';
import type { ListPage, Result } from '#platform';

/** A case that the platform has taken. */
export interface Receipt {
  /** Kafka takes a case before it has a deliberation. */
  readonly deliberationId?: string;
  /** The result as it stands now, or undefined while there is no deliberation yet. */
  result(): Promise<Result | undefined>;
}

/** Where `submit` sends. A message that is refused throws `InputError`. */
export interface Destination {
  /** For people: "the gateway at …". */
  readonly name: string;
  readonly log: {
    list(filter: { workflow: string; caseId: string }): Promise<ListPage>;
    result(id: string): Promise<Result>;
  };
  sendCase(stay: ClinicalCase): Promise<Receipt>;
  sendOutcome(outcome: StatedOutcome): Promise<void>;
  sendFragment(caseId: string, body: string): Promise<void>;
}
