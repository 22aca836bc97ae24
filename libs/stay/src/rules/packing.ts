// Two days of a monitor's minutes are too many to hold as objects for each open stay, or to read at each assessment.
import {
  type Catalogue,
  CONDENSED,
  denseHours,
  type Entry,
  firstWholeHour,
  groupBy,
  hourOf,
  type Moment,
  thinned,
  variableIn,
} from '#ehr/pure';
import type { PackedHour, StayRecord } from './events';
import { decode, encode, MOST_VALUES } from './hour-text';
import { entriesOf } from './record';

const MINUTE_HOURS = 1 / 60;

const isOfDevice = ({ variable = '' }: Entry, catalogue: Catalogue): boolean =>
  ['vital', 'setting'].includes(variableIn(catalogue, variable)?.kind ?? '');

const isAmendment = ({ status }: Entry): boolean => status === 'corrected' || status === 'withdrawn';

/** Tells the entries that amend, or that another version may reach by their id or their order. */
function disputedAmong(entries: readonly Entry[]): (entry: Entry) => boolean {
  const amendments = entries.filter(isAmendment);
  const ids = new Set(amendments.flatMap(({ id }) => id ?? []));
  const orders = new Set(amendments.flatMap(({ orderedAs }) => (orderedAs ? `${orderedAs.id}/${orderedAs.ms}` : [])));
  const identified = entries.filter(({ id }) => id !== undefined);
  for (const versions of groupBy(identified, ({ id, variable }) => `${id}/${variable}`))
    if (new Set(versions.map((it) => [it.value, it.hour, it.time?.ms].join())).size > 1) ids.add(versions[0]!.id!);
  const isOfAmendedOrder = ({ orderedAs: order }: Entry): boolean =>
    order !== undefined && orders.size > 0 && [order.ms, undefined].some((ms) => orders.has(`${order.id}/${ms}`));
  return (entry) => isAmendment(entry) || (entry.id !== undefined && ids.has(entry.id)) || isOfAmendedOrder(entry);
}

export interface Timeline {
  /** What the stay's hours count from, where its values have timestamps. */
  readonly origin: Moment | undefined;
  readonly catalogue: Catalogue;
}

/** Packs the dense hours from `from` on that a window which ends at `clock` reads in condensed form. */
export function packed(record: StayRecord, from: number, clock: number, { origin, catalogue }: Timeline): StayRecord {
  const entries = thinned(entriesOf(record), catalogue);
  const isDisputed = disputedAmong(entries);
  const disputedHours = new Set<number>();
  const sentAs = new Map<Entry, Entry>();
  const placed = entries.flatMap((entry) => {
    const hour = isOfDevice(entry, catalogue) ? hourOf(entry, origin) : undefined;
    if (hour === undefined || hour < from) return [];
    if (isDisputed(entry)) disputedHours.add(Math.floor(hour));
    const { variable = '', value, source, status } = entry;
    const copy = { variable, hour, value, source, status };
    sentAs.set(copy, entry);
    return copy;
  });
  const dense = denseHours(placed, firstWholeHour(clock), catalogue).filter(
    ({ hour, sent }) => !disputedHours.has(hour) && sent.length <= MOST_VALUES,
  );
  if (dense.length === 0) return record;

  const asSent = (values: readonly Entry[]): Entry[] => values.map((it) => sentAs.get(it)!);
  const hours = groupBy(dense, ({ hour }) => String(hour)).map((signs): PackedHour => {
    const sent = signs.flatMap((sign) => sign.sent);
    const last = sent.reduce((latest, it) => (it.hour > latest.hour ? it : latest));
    const read = new Set(signs.flatMap((sign) => asSent(sign.read)));
    return { hour: signs[0]!.hour, values: encode(asSent(sent), read), last: encode(asSent([last])) };
  });
  const gone = new Set(dense.flatMap(({ sent }) => asSent(sent)));
  return { ...record, batches: [entries.filter((it) => !gone.has(it))], packed: [...record.packed, ...hours] };
}

export function unpacked(record: StayRecord, isWanted = (_: PackedHour): boolean => true): StayRecord {
  const wanted = record.packed.filter(isWanted);
  if (wanted.length === 0) return record;
  const batches = [wanted.flatMap(({ values }) => decode(values, 'sent')), ...record.batches];
  return { ...record, batches, packed: record.packed.filter((it) => !wanted.includes(it)) };
}

/** Unpacks the hours that late values fall in. One that has an id gives it back to the value at its time. */
export function openedFor(record: StayRecord, late: readonly Entry[], { origin, catalogue }: Timeline): StayRecord {
  const values = late.filter((entry) => isOfDevice(entry, catalogue));
  // A minute, of which only the first value is read, may reach into the next hour.
  const hours = new Set(
    values.flatMap((it) => [-1, 1].map((side) => Math.floor((hourOf(it, origin) ?? NaN) + side * MINUTE_HOURS))),
  );
  const opened = unpacked(record, ({ hour }) => hours.has(hour));
  if (opened === record) return record;
  const slotOf = (entry: Entry): string => `${entry.variable}/${entry.source}/${hourOf(entry, origin)}`;
  const ids = new Map(values.map((entry) => [slotOf(entry), entry.id]));
  const [restored = [], ...others] = opened.batches;
  return { ...opened, batches: [restored.map((entry) => ({ ...entry, id: ids.get(slotOf(entry)) })), ...others] };
}

/** Enough of the record to tell which hours have data, and where each of them ends. */
export function outlineOf(record: StayRecord): Entry[] {
  const entries = entriesOf(record);
  for (const { last } of record.packed) decode(last, 'sent', entries);
  return entries;
}

/** The entries that give a window the values that the whole record would. Its last value is at `end` or before. */
export function entriesWithin(record: StayRecord, from: number, end: number): Entry[] {
  const entries: Entry[] = [];
  const firstWhole = firstWholeHour(end);
  for (const { hour, values, last } of record.packed)
    if (hour + 1 > from) decode(hour > end ? last : values, hour >= firstWhole ? 'sent' : 'read', entries);
  if (record.packed.some(({ hour }) => hour < firstWhole)) entries.push(CONDENSED);
  return entries.concat(...record.batches);
}
