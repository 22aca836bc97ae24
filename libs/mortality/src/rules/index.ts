export { alterCase } from './alter-case';
export { bandAt, type Band } from './bands';
export * from './bedside/bedside';
export { limitsSchema, limitSource, type Limits } from './bedside/limits';
export type { WindowedCase } from './bedside/readings';
export { validationAt } from './bedside/reliability';
export { breachText } from './course-wording';
export * from './events';
export { chartOf, isVerbalUntestable } from './evidence/chart';
export { expertsRequest } from './evidence/evidence';
export { handoverOf, type Handover } from './handover/handover';
export { panelAccountOf, type PanelAccount } from './handover/panel';
export * from './head-fitting';
export * from './narrative-1';
export { optionsSchema, PRESETS, type MortalityOptions } from './options';
export { recordText } from './panels/record-text';
export * from './pins';
export { promptsToPin } from './prompts';
export { resultOf } from './result';
export { servedFiguresOf, type ServedFigures } from './served';
export {
  isAssessed,
  isConcluded,
  isInsufficient,
  isSitting,
  type Assessed,
  type MortalityState,
  type Sitting,
} from './state';
export type { ReportForFusion } from './steps/fusion';
export { exampleText } from './steps/single-call';
export { headFor, variantOf } from './variant';
export { CURRENT_VERSION, type Version } from './version';
export { warningsOf } from './warnings';
export { entryText, percent, profileText, quantityText, signed } from './wording';
export { mortalityRules } from './workflow';
