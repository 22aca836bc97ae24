import { type Draft, type Entry, findVariable, HOUR_MS, isPossible, type Moment } from '#ehr/pure';
import type { Telemetry } from '#telemetry';

export const VALUE_OUTCOMES = ['read', 'unknown', 'unit', 'unreadable', 'untimed', 'impossible'] as const;
type ValueOutcome = (typeof VALUE_OUTCOMES)[number];

/** Magnitudes count doublings from here, so that none is negative and their sum is a counter. */
const LEAST_VALUE = 2 ** -10;
/** No unit makes more of a value, and an absurd one must not outweigh all the others. */
const MOST_MAGNITUDE = 32;

/** What was kept of a message for one stay. */
export interface Part {
  readonly draft: Draft;
  readonly admitted?: Moment;
}

/** What a message leaves with each stay, gathered while it is routed. */
export class Contents {
  private readonly byDraft = new Map<Draft, Part>();

  /** A draft is screened again if it is routed again, and counts once. */
  keep(stated: Draft, kept: Draft, stay: Draft | undefined): Draft {
    this.byDraft.set(stated, { draft: kept, admitted: kept.admitted ?? stay?.admitted });
    return kept;
  }

  get parts(): Part[] {
    return [...this.byDraft.values()];
  }
}

/** Undefined for what is no value, and for one that is left out by design, such as a venous gas or a cancellation. */
function outcomeOf({ variable, value, hour, time, note, status, needsWeight }: Entry): ValueOutcome | undefined {
  if (status === 'withdrawn') return undefined;
  if (variable === undefined || value === undefined) return VALUE_OUTCOMES.find((it) => it === note?.kind);
  // A weight or a height from the profile needs no time.
  if (hour === undefined && (!time || time.dayOnly) && findVariable(variable)?.kind !== 'body') return 'untimed';
  return needsWeight || isPossible(variable, value) ? 'read' : 'impossible';
}

export function countValues(feed: Telemetry['feed'], source: string, parts: readonly Part[]): void {
  for (const entry of parts.flatMap(({ draft }) => draft.entries)) {
    const outcome = outcomeOf(entry);
    if (outcome) feed.values({ source, outcome });
    // A value in the wrong unit is often an impossible one, and is what shows the jump.
    const found = (outcome === 'read' || outcome === 'impossible') && findVariable(entry.variable!);
    if (!found) continue;
    const labels = { source, variable: found.name };
    feed.variables({ ...labels, kind: found.kind });
    if (found.kind === 'flag' || found.kind === 'score' || entry.needsWeight || entry.value! <= 0) continue;
    const magnitude = Math.min(MOST_MAGNITUDE, Math.log2(Math.max(1, entry.value! / LEAST_VALUE)));
    for (const power of [0, 1, 2]) feed.magnitudes({ ...labels, power: String(power) }, magnitude ** power);
  }
}

/** When the newest value was measured, if the message tells that with a zone. A correction is late by nature. */
export function newestValueAt(parts: readonly Part[]): number | undefined {
  let newest: number | undefined;
  for (const { draft, admitted } of parts) {
    for (const { value, hour, time, status } of draft.entries) {
      const from = hour === undefined ? time : admitted;
      if (value === undefined || status === 'corrected' || status === 'withdrawn') continue;
      if (from && !from.local && !from.dayOnly) newest = Math.max(newest ?? -Infinity, from.ms + (hour ?? 0) * HOUR_MS);
    }
  }
  return Number.isFinite(newest) ? newest : undefined;
}
