import { buildCase, type CaseRules, type ClinicalCase } from '#ehr/pure';
import { digestOf, InputError, withoutUndefined } from '#engine';
import type { StayRecord } from './events';
import { entriesWithin } from './packing';
import { draftOf } from './record';

/** The case whose window ends at an hour, or why there is none. */
export interface Windowed {
  readonly case?: ClinicalCase;
  readonly fault?: string;
}

export interface WindowRequest {
  readonly caseId: string;
  readonly rules: CaseRules;
  readonly record: StayRecord;
  readonly hour: number;
  /** The stay's present hour. */
  readonly clock: number;
  readonly untilHour?: number;
}

/** A window is built to plan a task, and asked for again straight after. Keeping one for each stay would fill the memory. */
let lastBuilt = new WeakMap<StayRecord, { readonly key: string; readonly built: Windowed }>();

export function windowOf(request: WindowRequest): Windowed {
  const key = `${request.hour}/${request.clock}`;
  let known = lastBuilt.get(request.record);
  if (known?.key !== key) lastBuilt = new WeakMap([[request.record, (known = { key, built: build(request) })]]);
  return known.built;
}

function build({ caseId, rules, record, hour, clock, untilHour }: WindowRequest): Windowed {
  const { windowHours } = rules.catalogue;
  // All that there is of a stay's first window is the very case that its file gives.
  const isFirstWindow = hour === windowHours || (hour >= clock && hour < windowHours);
  try {
    const draft = draftOf(caseId, record, rules, entriesWithin(record, hour - windowHours, Math.min(hour, clock)));
    const built = buildCase(draft, isFirstWindow ? { rules, untilHour: hour } : { rules, atHour: hour }).case;
    // Later hours get assessments of their own, so this is no look back.
    const isLeftUnread = isFirstWindow && hour === untilHour;
    return { case: isLeftUnread ? built : withoutUndefined({ ...built, unreadHours: undefined }) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { fault: error.message };
  }
}

/** A move to another bed is no reason to think again. */
export function contentOf({ profile: { ward, bed, ...profile }, observations }: ClinicalCase): string {
  return digestOf([profile, observations]);
}
