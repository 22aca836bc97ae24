import { withoutUndefined } from '#engine';
import { type ClinicalCase, type Observation } from '../pure/case';
import { findVariable } from '../pure/catalogue';
import { groupBy } from '../pure/group-by';
import { mayBeInOtherUnit } from '../pure/ranges';

export interface TimedFragment {
  /** The hour of the stay at which a hospital would send it. */
  readonly hour: number;
  /** A native fragment, to be sent as JSON. */
  readonly body: Readonly<Record<string, unknown>>;
}

/** With no unit an extreme value would be taken for one in another unit. */
const withUnit = (observation: Observation): Observation & { unit?: string } =>
  mayBeInOtherUnit(observation.variable, observation.value)
    ? { ...observation, unit: findVariable(observation.variable)?.unit }
    : observation;

/** A case as a live feed would bring it: the admission, the values of each moment, and the end of the record. */
export function caseToFragments({
  caseId,
  patientId,
  patientIdentifiers,
  encounterId,
  fhirReferences,
  profile,
  observations,
}: ClinicalCase): TimedFragment[] {
  const byHour = groupBy(observations, ({ hour }) => String(hour));
  const ids = withoutUndefined({ caseId, patientId, patientIdentifiers, encounterId, fhirReferences });
  return [
    { hour: 0, body: { ...ids, profile } },
    ...byHour.map((together) => ({ hour: together[0]!.hour, body: { ...ids, observations: together.map(withUnit) } })),
    { hour: observations.at(-1)?.hour ?? 0, body: { ...ids, discharged: true } },
  ];
}
