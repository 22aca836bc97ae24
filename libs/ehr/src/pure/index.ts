export { buildCase, caseUntil, MOST_OBSERVATIONS, roundHour } from './build-case';
export * from './case';
export * from './catalogue';
export { type Draft, draftSchema, HOUR_MS, mergeDrafts } from './draft';
export { type InputSettings, inputSettingsSchema } from './settings';
export type * from './variable';
