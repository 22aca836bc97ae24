import { groupBy, HOUR_MS, WINDOW_HOURS } from '#ehr/pure';
import { ArchivedError, ErasedError, mapConcurrently } from '#engine';
import { readCards, tokenOf } from '#event-log';
import { servedFiguresOf, type MortalityState, type ServedFigures } from '#mortality/rules';
import type { DeliberatingHost, HasLog } from '#platform';
import { OUTCOME, type Outcome, type Withdrawal } from '../rules';
import { admissionOf, OutcomeFinder, type ResultRow } from './outcome-finder';

/** A result that was served. */
export interface RecordedResult extends ServedFigures {
  readonly deliberationId: string;
  /** The hour that it speaks of: the one asked for, or else that of its last value. */
  readonly hour: number;
  /** When its input was taken in, in epoch milliseconds. */
  readonly servedAt: number;
}

export interface RecordedStay {
  readonly caseId: string;
  readonly patientId?: string;
  /** The same for all of a patient's stays. */
  readonly patient: string;
  /** Absent while it is not known. */
  readonly outcome?: Outcome;
  /** The outcome came before the case, so that its results were made in retrospect. */
  readonly isRetrospective: boolean;
  /** Those that can be scored, oldest first. */
  readonly results: readonly RecordedResult[];
  /** The one by which the stay counts: its result at hour 48, or its last before that. */
  readonly headline?: RecordedResult;
  /** How many of its results were made after its outcome was known. */
  readonly lateResults: number;
}

export type ScorableStay = RecordedStay & Required<Pick<RecordedStay, 'outcome' | 'headline'>>;

export const isScorable = (stay: RecordedStay): stay is ScorableStay => Boolean(stay.outcome && stay.headline);

/** A stay is in it by its headline result, or else by its first. */
export interface Selection {
  readonly since?: Date;
  readonly until?: Date;
  readonly wards?: readonly string[];
  /** Streams that were opened earlier are not even read, so a stay that began then may lack results or its outcome. */
  readonly horizon?: Date;
}

export interface Recorded {
  /** In the order in which they were first served. */
  readonly stays: readonly RecordedStay[];
  /** Stays whose deliberations all failed. They have no ward, so none is counted where wards are chosen. */
  readonly failed: number;
  /** Outcomes that no result has yet, in the whole log. Likewise not counted where wards are chosen. */
  readonly waiting: number;
}

const FOLDED_AT_ONCE = 16;

const windowEndOf = ({ atHour }: ServedFigures): number => atHour ?? WINDOW_HOURS;

function stayOf(rows: readonly ResultRow[], outcome: Outcome | undefined): RecordedStay {
  const isRetrospective = outcome !== undefined && rows.every(({ firstSeenAt }) => firstSeenAt >= outcome.knownAt);
  const all = rows.flatMap(({ id, openedAt, fields }): RecordedResult[] =>
    fields ? [{ ...fields, deliberationId: id, hour: fields.atHour ?? fields.asOfHour, servedAt: openedAt }] : [],
  );
  const isInTime = (result: RecordedResult): boolean => {
    if (!outcome) return true;
    // NaN where either time is not known, and no comparison with that holds.
    const endHour = ((outcome.at ?? NaN) - admissionOf(result)) / HOUR_MS;
    if (!isRetrospective) return result.servedAt <= outcome.knownAt && !(result.asOfHour >= endHour);
    // A record that its outcome cut short gives that away, and a second try at an hour may have been tuned to it.
    return !(windowEndOf(result) > endHour) && all.find(({ hour }) => hour === result.hour) === result;
  };
  const results = all.filter(isInTime);
  const early = results.filter((result) => windowEndOf(result) <= WINDOW_HOURS);
  const lastEnd = early.reduce((end, result) => Math.max(end, windowEndOf(result)), 0);
  const { caseId, patientId, identifiers } = rows.findLast((row) => row.patientId !== null) ?? rows[0]!;
  const leading = identifiers.find(({ value }) => value === patientId);
  return {
    caseId,
    patientId: patientId ?? undefined,
    patient: leading ? `patient ${tokenOf(leading)}` : `case ${caseId}`,
    outcome,
    isRetrospective,
    results,
    headline: early.findLast((result) => windowEndOf(result) === lastEnd),
    lateResults: all.length - results.length,
  };
}

/** What the first release stored has no card until `migrate --rebuild`, and is folded. */
async function withFigures(host: DeliberatingHost, row: ResultRow): Promise<ResultRow> {
  if (row.fields || row.status !== 'completed') return row;
  try {
    return { ...row, fields: servedFiguresOf((await host.deliberations.view<MortalityState>(row.id)).state) ?? null };
  } catch (error) {
    if (error instanceof ArchivedError || error instanceof ErasedError) return row;
    throw error;
  }
}

/** Joins the results that were served with the outcomes. It reads the projection, and with only a log nothing else. */
export async function readRecorded(host: HasLog | DeliberatingHost, selection: Selection = {}): Promise<Recorded> {
  const { since, until, wards, horizon } = selection;
  const { manager } = (await host.log()).dataSource;
  const outcomeRows = await readCards<Outcome | Withdrawal>(manager, OUTCOME, horizon);
  let rows = await readCards<ServedFigures>(manager, 'mortality', horizon);
  if ('deliberations' in host) {
    const folded = mapConcurrently(rows, FOLDED_AT_ONCE, (row) => withFigures(host, row));
    rows = [];
    for await (const row of folded) rows.push(row);
  }
  const standing = rows.filter(({ isWithdrawn }) => !isWithdrawn);
  const series = groupBy(standing, (row) => row.series ?? row.caseId);
  const finder = new OutcomeFinder(outcomeRows, series);

  const stays: RecordedStay[] = [];
  let failed = 0;
  for (const own of series) {
    const stay = stayOf(own, finder.find(own));
    const first = own.find(({ fields }) => fields);
    const servedAt = stay.headline?.servedAt ?? (first ?? own[0]!).openedAt;
    const ward = (stay.headline ?? first?.fields)?.profile.ward;
    const isInPeriod = !(servedAt < Number(since) || servedAt > Number(until));
    if (!isInPeriod || (wards && (ward === undefined || !wards.includes(ward)))) continue;
    if (first) stays.push(stay);
    else if (own.every(({ status }) => status === 'failed')) failed++;
  }
  return { stays, failed, waiting: wards ? 0 : finder.unclaimed.size };
}
