import { withoutRunning } from './catalogue';
import type { Entry } from './draft';
import { groupBy, indexBy } from './group-by';
import type { Tally } from './notes';

const RANK = { preliminary: 0, final: 1, corrected: 2, withdrawn: 2 } as const;
export const rank = (entry: Entry): number => RANK[entry.status ?? 'final'];

/** One reading of the verbal score is either a score or "untestable", so each can correct the other. So can a rate and "running". */
export const measured = ({ variable }: Entry): string =>
  variable === 'gcs_verbal_untestable' ? 'gcs_verbal' : withoutRunning(`${variable}`);

const isWithdrawal = ({ status }: Entry): boolean => status === 'withdrawn';
/** Positive where `a` was issued after `b`, and 0 where that is not known. */
const lead = (a: Entry, b: Entry): number => (a.issued ?? NaN) - (b.issued ?? NaN) || 0;
const differ = <T>(a: T | undefined, b: T | undefined): boolean => a !== undefined && b !== undefined && a !== b;

/**
 * The versions of one value that a withdrawal removes. It never reaches what was issued after it. If it repeats a
 * value, it removes that one and those which that one had replaced, so that a replacement survives.
 */
function coveredBy<T extends Entry>(withdrawal: Entry, versions: readonly T[], arrivals: readonly Entry[]): T[] {
  const earlier = versions.filter((it) => !isWithdrawal(it) && lead(it, withdrawal) <= 0);
  const named = earlier.findLast(({ value }) => value !== undefined && value === withdrawal.value);
  if (named) {
    const wasReplaced = (it: Entry): boolean =>
      rank(it) < rank(named) || (named.status === 'corrected' && lead(it, named) < 0);
    return earlier.filter((it) => it.value === named.value || wasReplaced(it));
  }
  // Messages are stamped by the minute, so a replacement often has the time of the withdrawal before it.
  const isReplacement = (it: Entry): boolean =>
    it.issued !== undefined &&
    it.issued === withdrawal.issued &&
    it.value !== withdrawal.value &&
    arrivals.indexOf(it) > arrivals.indexOf(withdrawal) &&
    (it.status === 'corrected' || earlier.some((other) => other.value !== it.value));
  return earlier.filter((it) => !isReplacement(it));
}

/** What stands of the entries for one variable, time and source. */
export function applyWithdrawals<T extends Entry>(slot: readonly T[], tally: Tally): readonly T[] {
  const withdrawals = slot.filter(isWithdrawal);
  if (withdrawals.length === 0) return slot;
  tally.add({ kind: 'withdrawn', subject: withdrawals[0]?.variable });
  const distinct = groupBy(withdrawals, ({ value }) => `${value}`).map((same) =>
    same.reduce((a, b) => (lead(a, b) > 0 ? a : b)),
  );
  const gone = new Set(distinct.flatMap((withdrawal) => coveredBy(withdrawal, slot, slot)));
  return slot.filter((it) => !isWithdrawal(it) && !gone.has(it));
}

const seriesOf = (entry: Entry): string => `${measured(entry)}/${entry.source ?? ''}`;
const slotOf = (entry: Entry): string => `${seriesOf(entry)}/${entry.time?.ms}`;
/** Some senders give every order one number, so the time of the specimen is part of what tells orders apart. */
const sameOrder = ({ orderedAs: a }: Entry, { orderedAs: b }: Entry): boolean =>
  a !== undefined && b !== undefined && !differ(a.panel, b.panel) && !differ(a.ms, b.ms) && a.id === b.id;
const orderKey = ({ orderedAs: order }: Entry): string => order?.id ?? `\0${order?.ms}`;

/**
 * Applies the withdrawals and corrections that name their order. They spare another order's value at the same time,
 * and reach their own order's value though its time has changed.
 */
export function followOrders(entries: readonly Entry[], tally: Tally): readonly Entry[] {
  const amendments = entries.filter(
    ({ orderedAs: order, status }) => order && (status === 'withdrawn' || status === 'corrected'),
  );
  if (amendments.length === 0) return entries;
  const results = entries.filter((it) => it.variable !== undefined && !isWithdrawal(it));
  const inSlot = indexBy(entries, slotOf);
  const inOrder = indexBy(
    results.filter(({ orderedAs: order }) => order),
    orderKey,
  );
  const inSeries = indexBy(
    results.filter(({ orderedAs: order }) => order?.id),
    (it) => `${orderKey(it)}/${seriesOf(it)}`,
  );
  const gone = new Set<Entry>();
  const settled = new Set<Entry>();
  const counted = new Set<string>();
  const withdraw = (entry: Entry): void => {
    if (!counted.has(slotOf(entry))) tally.add({ kind: 'withdrawn', subject: entry.variable });
    counted.add(slotOf(entry));
    gone.add(entry);
  };
  /** The order's one earlier value of this variable, under another time. */
  const retimed = (amendment: Entry): Entry[] => {
    const series = inSeries.get(`${orderKey(amendment)}/${seriesOf(amendment)}`) ?? [];
    const earlier = series.length > MOST_VERSIONS ? [] : series.filter((it) => lead(it, amendment) < 0);
    return new Set(earlier.map(slotOf)).size === 1 ? earlier : [];
  };

  for (const amendment of amendments) {
    if (amendment.variable === undefined) {
      if (amendment.note || !isWithdrawal(amendment)) continue;
      gone.add(amendment);
      for (const it of inOrder.get(orderKey(amendment)) ?? [])
        if (sameOrder(amendment, it) && lead(it, amendment) <= 0) withdraw(it);
      continue;
    }
    const arrivals = inSlot.get(slotOf(amendment)) ?? [];
    if (arrivals.length > MOST_AT_ONE_TIME) continue;
    const slot = arrivals.filter((it) => it !== amendment && !isWithdrawal(it));
    const own = slot.filter((it) => !differ(it.orderedAs?.id, amendment.orderedAs?.id));
    if (isWithdrawal(amendment)) {
      const repeated = slot.filter(({ value }) => value !== undefined && value === amendment.value);
      const versions =
        [own, repeated].find((it) => it.length > 0) ?? retimed(amendment).filter((it) => sameOrder(amendment, it));
      for (const it of coveredBy(amendment, versions, arrivals)) withdraw(it);
      if (versions.length === 0) withdraw(amendment);
      gone.add(amendment);
    } else if (slot.length === 0 || (own.length > 0 && own.length < slot.length)) {
      const replaced =
        slot.length === 0
          ? retimed(amendment)
          : own.filter((it) => rank(it) < rank(amendment) || lead(it, amendment) < 0);
      for (const it of replaced) {
        if (!gone.has(it) && it.value !== undefined) tally.add({ kind: 'superseded', subject: it.variable });
        gone.add(it);
      }
      if (slot.length > 0) settled.add(amendment);
    }
  }
  return entries.filter((it) => !gone.has(it)).map((it) => (settled.has(it) ? { ...it, status: undefined } : it));
}

/** More values of one variable than this under one order are a monitor's series, not versions. */
const MOST_VERSIONS = 10;
/** Past this many entries for one variable and time, orders are not told apart, so that the work stays bounded. */
const MOST_AT_ONE_TIME = 50;
