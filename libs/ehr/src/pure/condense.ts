import type { Catalogue } from './case-rules';
import type { Entry } from './draft';
import { append, groupBy } from './group-by';
import { Tally } from './notes';
import { newestBySlot, type Placed } from './supersede';
import { isMonitored } from './thin';

// All of these bounds are model-chosen and unreviewed.
/** More values of one sign than this in an hour come from a monitor. No nurse charts as many. */
const MOST_IN_AN_HOUR = 20;
/** The present is read as it was sent, for as far back as a critical value looks. */
const WHOLE_HOURS = 1 / 3;
/** A change between two five-minute medians that is more than noise. For a setting, any change is. */
const JUMPS: Readonly<Record<string, number>> = {
  heart_rate: 15,
  respiratory_rate: 6,
  systolic_bp: 20,
  diastolic_bp: 15,
  mean_bp: 10,
  temperature: 0.5,
  oxygen_saturation: 3,
};

export const CONDENSED: Entry = {
  note: {
    kind: 'assumed',
    subject: "A monitor's earlier hours are read as a five-minute median each quarter hour, and at every jump",
  },
};

/** The first hour that is not condensed in a window which ends at `end`. */
export const firstWholeHour = (end: number): number => Math.floor(end - WHOLE_HOURS);

/** One sign from one source in one hour of the stay, and what is read of it. */
export interface DenseHour {
  readonly hour: number;
  readonly sent: readonly Placed[];
  readonly read: readonly Placed[];
}

/** The hours before `until` in which a monitor has sent too much to read it all. */
export function denseHours(placed: readonly Placed[], until: number, catalogue: Catalogue): DenseHour[] {
  const bySign = new Map<string, Map<number, Placed[]>>();
  for (const entry of placed) {
    if (entry.hour >= until || !isMonitored(entry, catalogue)) continue;
    const sign = entry.source === undefined ? entry.variable : `${entry.variable}/${entry.source}`;
    const hour = Math.floor(entry.hour);
    let byHour = bySign.get(sign);
    if (!byHour) bySign.set(sign, (byHour = new Map<number, Placed[]>()));
    append(byHour, hour, entry);
  }
  const dense: DenseHour[] = [];
  for (const byHour of bySign.values()) {
    for (const [hour, sent] of byHour) {
      const values = sent.length > MOST_IN_AN_HOUR ? distinct(newestBySlot(sent, new Tally())) : [];
      if (values.length > MOST_IN_AN_HOUR) dense.push({ hour, sent, read: representatives(values) });
    }
  }
  return dense;
}

/** A window's values with its dense hours condensed. Doing it twice changes nothing, so a live stay does it early. */
export function condensed(
  placed: readonly Placed[],
  end: number,
  catalogue: Catalogue,
  tally: Tally,
): readonly Placed[] {
  const dense = denseHours(placed, firstWholeHour(end), catalogue);
  if (dense.length === 0) return placed;
  tally.add(CONDENSED.note!);
  const sent = new Set(dense.flatMap((it) => it.sent));
  return [...placed.filter((entry) => !sent.has(entry)), ...dense.flatMap(({ read }) => read)];
}

/** In order of time, and without repeats. */
function distinct(values: readonly Placed[]): Placed[] {
  return values
    .toSorted((a, b) => a.hour - b.hour || a.value! - b.value!)
    .filter(({ hour, value }, index, all) => hour !== all[index - 1]?.hour || value !== all[index - 1]?.value);
}

const middleOf = <Item>(items: readonly Item[]): Item => items[items.length >> 1]!;
const medianOf = (values: readonly Placed[]): Placed => middleOf(values.toSorted((a, b) => a.value! - b.value!));

/** The margin puts a value that is stamped on a boundary after it, however its hour was rounded. */
const inParts = (values: readonly Placed[], anHour: number): Placed[][] =>
  groupBy(values, ({ hour }) => String(Math.floor(hour * anHour + 1e-4)));

/** Medians pass over a monitor's artefacts. Keeping both sides of a jump keeps an extreme that lasts, with its length. */
function representatives(values: readonly Placed[]): Placed[] {
  const medians = inParts(values, 12).map(medianOf);
  const quarterly = inParts(medians, 4).map(middleOf);
  const jump = JUMPS[values[0]!.variable] ?? 0;
  // At the hour's edges, its usual level stands in for the neighbour.
  const usual = medianOf(medians);
  const differ = (a: Placed, b = usual): boolean => Math.abs(a.value! - b.value!) > jump;
  return medians.filter(
    (median, index) =>
      quarterly.includes(median) || differ(median, medians[index - 1]) || differ(median, medians[index + 1]),
  );
}
