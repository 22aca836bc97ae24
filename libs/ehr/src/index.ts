export type { Rejection } from './formats/reader';
export { draftMapping } from './draft-mapping';
export { readAll } from './io/bytes';
export { contentOf } from './io/content';
export { findSeparator } from './io/delimited';
export { type Document, documentsAt } from './io/documents';
export { jsonValues, looksLikeJson } from './io/json-values';
export { type Label, type Labels, readLabels, readOutcomes } from './labels';
export { parseAtHour, parseTime } from './meaning/times';
export { CASE_CSV_HEADER, caseCsvLines, csvLine, RESULT_CSV_HEADER, resultCsvLine } from './output/csv';
export { type FhirContext, resultToFhir, resultToRiskAssessment } from './output/fhir';
export { caseToFragments } from './output/fragments';
export * from './pure';
export {
  type InputOptions,
  loadInputOptions,
  NothingToReadError,
  readCases,
  readFiles,
  readFragments,
  readMessage,
  type ReadOutcome,
} from './read';
export { type InputReport, InputSummary } from './summary';
