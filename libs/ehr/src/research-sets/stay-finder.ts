import { WINDOW_HOURS } from '../pure/case';
import { HOUR_MS } from '../pure/draft';
import { indexBy } from '../pure/group-by';
import type { Stay } from './layout';
import type { TableRow } from './table-row';

const NONE: readonly Stay[] = [];

/** Finds the stays that a row belongs to: the one that it names, or else by its patient and its time. */
export class StayFinder {
  private readonly byId: Map<string, Stay[]>;
  private readonly byEncounter: Map<string, Stay[]>;
  private readonly byPatient: Map<string, Stay[]>;

  constructor(stays: readonly Stay[]) {
    this.byId = indexBy(stays, ({ profile }) => profile.caseId);
    this.byEncounter = indexBy(stays, ({ profile }) => profile.encounterId ?? []);
    this.byPatient = indexBy(stays, ({ profile }) => profile.patientId ?? []);
  }

  /** Undefined where the row gives no stay's id. */
  named(row: TableRow): readonly Stay[] | undefined {
    const id = row.id('stay');
    return id === '' ? undefined : (this.byId.get(id) ?? NONE);
  }

  ofPatient(row: TableRow): readonly Stay[] {
    return this.byEncounter.get(row.id('encounter')) ?? this.byPatient.get(row.id('patient')) ?? NONE;
  }
}

/** The first window does not end at a discharge, which would let the outcome shape the input. */
export function covers({ start, end = Infinity, hospitalStart = start }: Stay, time: number, lasts: boolean): boolean {
  return (
    time >= (lasts ? Math.min(hospitalStart, start) : start) && time <= Math.max(end, start + WINDOW_HOURS * HOUR_MS)
  );
}
