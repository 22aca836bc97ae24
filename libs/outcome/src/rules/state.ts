import { identifierSet } from '#ehr/pure';
import { withoutUndefined } from '#engine';
import type { Names, OutcomeInput, Reported, Statement } from './events';

/** The outcome that stands. */
export interface Outcome extends Pick<Statement, 'basis' | 'at' | 'admitted'> {
  readonly died: boolean;
  /** Since when the log has had an outcome for the case. A correction does not move it. */
  readonly knownAt: number;
  readonly changedAt: number;
}

/** A person took the case's outcome back. That holds against what it had through its encounter or its patient too. */
export interface Withdrawal {
  readonly withdrawnAt: number;
}

export interface OutcomeState {
  readonly caseId: string;
  readonly names: Names;
  /** Oldest first. */
  readonly reports: readonly Reported[];
  /** Absent once it is withdrawn. */
  readonly outcome?: Outcome;
}

const lastOf = (reports: readonly Reported[], basis: Statement['basis']): Reported | undefined =>
  reports.findLast((report) => report.basis === basis);

export const isWithdrawal = ({ basis, died }: Statement): boolean => basis === 'stated' && died === undefined;

export function withdrawalOf({ reports }: OutcomeState): Withdrawal | undefined {
  const last = reports.findLast(isWithdrawal);
  return last && { withdrawnAt: last.receivedAt };
}

/**
 * Of what a person stated and what the discharge says, the later stands. A death indicator stands only where neither
 * has anything to say, since it is about the patient and not the stay. A person's withdrawal clears all before it.
 */
function standingReport(all: readonly Reported[]): Reported | undefined {
  const reports = all.slice(all.findLastIndex(isWithdrawal) + 1);
  const inForce = reports.filter((report) => report.died !== undefined && report === lastOf(reports, report.basis));
  return inForce.findLast(({ basis }) => basis !== 'indicator') ?? inForce[0];
}

export function withReport(state: OutcomeState, report: Reported): OutcomeState {
  const reports = [...state.reports, report];
  const identifiers = identifierSet([state.names, report].flatMap((it) => it.patientIdentifiers ?? []));
  const names = withoutUndefined({
    patientId: report.patientId ?? state.names.patientId,
    patientIdentifiers: identifiers.length > 0 ? identifiers : undefined,
  });
  const standing = standingReport(reports);
  if (standing?.died === undefined) return { caseId: state.caseId, names, reports };
  const { basis, died, receivedAt: changedAt } = standing;
  // A label file that agrees with the feed must not cost the times that only the feed gave.
  const dated = reports.findLast((it) => it.died === died && it.at !== undefined);
  const knownAt = state.outcome?.knownAt ?? report.receivedAt;
  const outcome = withoutUndefined({ basis, died, at: dated?.at, admitted: dated?.admitted, knownAt, changedAt });
  return { caseId: state.caseId, names, reports, outcome };
}

export const start = ({ caseId, first }: OutcomeInput): OutcomeState =>
  withReport({ caseId, names: {}, reports: [] }, first);

/** False for a repeat, and for what its sender wrote before something that has arrived already. */
export function isNews({ reports, outcome }: OutcomeState, statement: Statement): boolean {
  const { basis, died, at, issued } = statement;
  const last = lastOf(reports, basis);
  // What a person states by the route or a file is written as it arrives.
  const lastIssued = last?.issued ?? (basis === 'stated' ? last?.receivedAt : undefined);
  if ((issued ?? Infinity) < (lastIssued ?? 0)) return false;
  // The case may have an outcome from another stream, which this one cannot see.
  if (isWithdrawal(statement)) return issued === undefined || issued !== last?.issued || outcome !== undefined;
  // A feed that repeats itself must not undo a person's correction.
  const known = basis === 'stated' ? outcome : last;
  return died !== known?.died || (at !== undefined && at !== known?.at);
}
