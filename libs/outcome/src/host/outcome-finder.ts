import { indexBy } from '#ehr/pure';
import { mayBeOnePatient, type CardRow } from '#event-log';
import type { ServedFigures } from '#mortality/rules';
import { timeOf, type Outcome, type Withdrawal } from '../rules';

export type ResultRow = CardRow<ServedFigures>;
type OutcomeRow = CardRow<Outcome> & { readonly fields: Outcome };
type WithdrawalRow = CardRow<Withdrawal> & { readonly fields: Withdrawal };
/** One stay's results, oldest first. */
type Series = readonly ResultRow[];

export const admissionOf = (figures?: ServedFigures | null): number =>
  figures?.profile.admittedAt === undefined ? NaN : timeOf(figures.profile.admittedAt);

const patientIdsIn = (rows: readonly CardRow<unknown>[]): string[] => [
  ...new Set(rows.flatMap((row) => row.identifiers.map(({ value }) => value))),
];

/** Finds each stay's outcome, and remembers which were found. */
export class OutcomeFinder {
  readonly unclaimed: Set<OutcomeRow>;
  private readonly byCase: Map<string, OutcomeRow[]>;
  private readonly withdrawalsByCase: Map<string, WithdrawalRow[]>;
  private readonly byPatient: Map<string, OutcomeRow[]>;
  private readonly staysOfCase: Map<string, Series[]>;
  private readonly staysOfPatient: Map<string, Series[]>;

  constructor(cards: readonly CardRow<Outcome | Withdrawal>[], stays: readonly Series[]) {
    const rows = cards.filter((row): row is OutcomeRow => row.fields !== null && 'died' in row.fields);
    const withdrawals = cards.filter((row): row is WithdrawalRow => row.fields !== null && 'withdrawnAt' in row.fields);
    this.withdrawalsByCase = indexBy(withdrawals, ({ caseId }) => caseId);
    this.unclaimed = new Set(rows);
    this.byCase = indexBy(rows, ({ caseId }) => caseId);
    this.byPatient = indexBy(rows, (row) => patientIdsIn([row]));
    this.staysOfCase = indexBy(stays, ([first]) => first!.caseId);
    this.staysOfPatient = indexBy(stays, patientIdsIn);
  }

  find(stay: Series): Outcome | undefined {
    const { caseId, encounterId, fields } = stay.at(-1)!;
    // Where two patients have this case id, an outcome must say whose it is.
    const isShared = this.staysOfCase.get(caseId)!.length > 1;
    const identifiers = stay.flatMap((row) => row.identifiers);
    const isOwn = (row: CardRow<unknown>): boolean => mayBeOnePatient(row.identifiers, identifiers);
    const isOfCase = (row: CardRow<unknown>): boolean =>
      row.identifiers.length > 0 && identifiers.length > 0 ? isOwn(row) : !isShared;
    const byCase = (this.byCase.get(caseId) ?? []).filter(isOfCase);
    const ofPatient = patientIdsIn(stay)
      .flatMap((value) => this.byPatient.get(value) ?? [])
      .filter(isOwn);
    // The end of a hospital stay is the outcome of each ICU stay in it.
    const admitted = admissionOf(fields);
    const byVisit = ofPatient.filter(
      (row) => row.caseId === encounterId || (row.fields.admitted! <= admitted && admitted < row.fields.at!),
    );
    // A label that came before its case waits under the id that its file gave, unless that is another case's.
    const byEncounter =
      encounterId === null || this.staysOfCase.has(encounterId)
        ? []
        : (this.byCase.get(encounterId) ?? []).filter((row) => row.identifiers.length === 0);
    const byLabel = ofPatient.filter((row) => this.stayOfLabel(row) === stay);

    const nearest = [byCase, [...byVisit, ...byEncounter], byLabel];
    nearest.flat().forEach((row) => this.unclaimed.delete(row));
    const withdrawals = (this.withdrawalsByCase.get(caseId) ?? []).filter(isOfCase);
    const stands = (row: OutcomeRow): boolean =>
      withdrawals.every((it) => it.fields.withdrawnAt < row.fields.changedAt);
    const found = nearest.map((rows) => rows.filter(stands)).find((rows) => rows.length > 0) ?? [];
    return found.map((row) => row.fields).sort((a, b) => b.changedAt - a.changedAt)[0];
  }

  /**
   * The stay that a label means which waits under its patient's id: their only one that may have begun before the label
   * was known. So a readmission does not take the outcome of an earlier stay.
   */
  private stayOfLabel({ caseId, patientId, fields: { basis, knownAt } }: OutcomeRow): Series | undefined {
    if (basis !== 'stated' || caseId !== patientId || this.staysOfCase.has(caseId)) return undefined;
    const begun = (this.staysOfPatient.get(caseId) ?? []).filter(
      (stay) => !stay.some(({ fields }) => admissionOf(fields) > knownAt),
    );
    return begun.length === 1 ? begun[0] : undefined;
  }
}
