export type { Rejection } from './formats/reader';
export { type Label, type Labels, readLabels } from './labels';
export * from './pure';
export { type InputOptions, loadInputOptions, readCases, readFragments, readMessage, type ReadOutcome } from './read';
