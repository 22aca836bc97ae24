import type { Presence, Summary } from '#engine';
import { aliasesOf } from '../record';
import type { StayResult } from '../result';
import { StayRecord, type StayState } from './state';

export function resultOf(state: StayState): StayResult {
  const record = new StayRecord(state);
  const isPlaced = record.clock !== undefined || record.draft.admitted !== undefined;
  const built = isPlaced ? record.until(state.rules.catalogue.windowHours) : {};
  return {
    fragments: state.fragments.length,
    hour: record.clock,
    stay: record.draft.state ?? (isPlaced ? 'admitted' : 'awaiting admission'),
    expertsRisk: state.assessed?.risk,
    deliberations: state.deliberations.map(({ deliberationId, hour, trigger }) => ({ deliberationId, hour, trigger })),
    warnings: built.case?.warnings ?? (built.fault ? [built.fault] : []),
    continuedIn: state.continuedIn,
  };
}

export function summarize({ fragments, deliberations, assessed }: StayState): Summary {
  return { headline: `fragments: ${fragments.length}, deliberations: ${deliberations.length}`, risk: assessed?.risk };
}

/** By this a service that starts finds the stays which are still open under these rules. The migration writes it too. */
export const RELEASED_ALIAS = 'rules:1';

export function presenceOf({ input: { caseId }, fragments, continuedIn }: StayState): Presence | undefined {
  const { patientId } = fragments.find(({ draft }) => draft.patientId)?.draft ?? {};
  return continuedIn ? undefined : { aliases: [...aliasesOf({ caseId, patientId }), RELEASED_ALIAS] };
}
