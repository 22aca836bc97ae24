export { ADULT_AGE, buildCase, FIRST_CHECKED_HOUR, recordedHours } from './build-case';
export * from './case';
export * from './case-rules';
export * from './catalogue';
export { CONDENSED, denseHours, firstWholeHour } from './condense';
export { DISCLAIMER } from '#engine';
export { type Draft, draftSchema, type Entry, HOUR_MS, mergeDrafts, type Moment, warningsOf } from './draft';
export { type Ending, endingsFor } from './endings';
export {
  belongsTo,
  fhirSystemOf,
  identifiersOf,
  type Identity,
  identityOf,
  samePatient,
  separateCaseId,
} from './identity';
export { type InputSettings, inputSettingsSchema } from './settings';
export { momentSchema } from './moment';
export { groupBy, indexBy } from './group-by';
export { hourOf } from './place';
export { isMonitored, thinned } from './thin';
export { isPossible } from './ranges';
export { roundHour } from './rounding';
export { caseUntil, isLookBack, rebased } from './window';
export type * from './variable';
export { VARIABLES_1 } from './variables-1';
export { plural } from './notes';
