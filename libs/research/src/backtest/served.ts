import { isScorable, type RecordedStay } from '#outcome/host/recorded';
import type { Served } from './pair';

/** Each stay's headline result, or its last where it has none. With `all`, its other results too. */
export function servedResults(stays: readonly RecordedStay[], all = false): Served[] {
  return stays.flatMap((stay) => {
    const { caseId, patientId, patient, outcome, results, headline = results.at(-1) } = stay;
    return results
      .filter((result) => all || result === headline)
      .map((result) => ({
        deliberationId: result.deliberationId,
        caseId,
        patientId,
        patient,
        died: outcome?.died,
        standsForStay: result === headline,
        isScorable: result === headline && isScorable(stay),
      }));
  });
}
