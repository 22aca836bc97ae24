import type { Rejection } from '#ehr';
import { InputError } from '#engine';
import type { Result } from '#platform';
import { warn } from './output';

/** A case that was sent, where its result is not waited for. */
interface Sent {
  readonly caseId: string;
  readonly deliberationId?: string;
  readonly status: 'submitted';
  readonly error?: undefined;
}

export type Outcome = Result | Sent;
export type PrintOutcome<Printed = Outcome> = (outcome: Printed) => void | Promise<void>;

/** The result of a case that could not be read. */
export function rejection({ caseId, place, cause }: Rejection): Result {
  return { caseId: caseId ?? place, status: 'rejected', error: `${place}: ${cause}`, warnings: [] };
}

/** The result of a case that the platform refused. Any other error concerns every case, and ends the command. */
export function refusal(caseId: string, error: unknown): Result {
  if (!(error instanceof InputError)) throw error;
  return { caseId, status: 'rejected', error: error.message, warnings: [] };
}

/** Prints each case's outcome, and counts them. One that went wrong is told on standard error, and fails the command. */
export class Tally<Counted extends Outcome = Outcome> {
  private readonly byStatus = new Map<string, number>();

  constructor(private readonly printOutcome: PrintOutcome<Counted>) {}

  get isEmpty(): boolean {
    return this.byStatus.size === 0;
  }

  has(status: Outcome['status']): boolean {
    return this.byStatus.has(status);
  }

  async add(outcome: Counted): Promise<void> {
    const { caseId, status, error } = outcome;
    this.byStatus.set(status, (this.byStatus.get(status) ?? 0) + 1);
    await this.printOutcome(outcome);
    if (status === 'submitted' || status === 'completed') return;
    process.exitCode = 1;
    warn([status, !error?.startsWith(caseId) && `case ${caseId}`, error].filter(Boolean).join(': '));
  }

  summary(): string {
    return [...this.byStatus].map(([status, count]) => `${count.toLocaleString('en')} ${status}`).join(', ');
  }
}
