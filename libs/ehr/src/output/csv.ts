import type { ClinicalCase } from '../pure/case';
import { findVariable } from '../pure/catalogue';

export type Cell = string | number | boolean | null | undefined;

/** What a spreadsheet would run as a formula (OWASP, "CSV injection"), full-width forms included. */
const FORMULA = /^(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;

function csvCell(cell: Cell): string {
  if (typeof cell !== 'string') return String(cell ?? '');
  // eslint-disable-next-line no-control-regex
  const clean = cell.replace(/[\0-\x08\v\f\x0e-\x1f\x7f-\x9f]/g, '');
  const text = FORMULA.test(clean) ? `'${clean}` : clean;
  // A semicolon or a tab splits cells in some locales, where it could start a formula.
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** One row of CSV, without its line end. Text stays text in a spreadsheet, and numbers stay numbers. */
export const csvLine = (cells: readonly Cell[]): string => cells.map(csvCell).join(',');

// prettier-ignore
export const CASE_CSV_HEADER = csvLine([
  'case_id', 'hour', 'variable', 'value', 'source', 'patient_id', 'encounter_id', 'age', 'sex', 'care_unit',
  'admitted_at', 'unit', 'ward', 'bed', 'baseline_creatinine', 'chronic_dialysis',
]);

/** A case as a long table under `CASE_CSV_HEADER`, which can be read again. */
export function caseCsvLines({ caseId, patientId, encounterId, profile, observations }: ClinicalCase): string[] {
  const facts = [patientId, encounterId, profile.age, profile.sex, profile.careUnit, profile.admittedAt];
  const more = [profile.ward, profile.bed, profile.baselineCreatinine, profile.chronicDialysis];
  return observations.map(({ hour, since, variable, value, source }) =>
    csvLine([caseId, since ?? hour, variable, value, source, ...facts, findVariable(variable)?.unit, ...more]),
  );
}

/** New columns go at the end, since a reader may take them by position. */
// prettier-ignore
const RESULT_COLUMNS = [
  'caseId', 'deliberationId', 'status', 'risk', 'riskSource', 'asOfHour', 'bundle', 'panel', 'panelVerdict',
  'discordant', 'experts', 'departments', 'rounds', 'promptTokens', 'completionTokens', 'warnings', 'error', 'report',
  'fromHour', 'unreadHours', 'reliability', 'urgency', 'critical', 'support', 'sofa', 'sofaMissing',
];

export const RESULT_CSV_HEADER = csvLine(RESULT_COLUMNS);

/** A mortality result under `RESULT_CSV_HEADER`. */
export function resultCsvLine(result: Readonly<Record<string, unknown>>): string {
  const tokens = (result.tokens ?? {}) as Readonly<Record<string, unknown>>;
  const sofa = result.sofa as Readonly<Record<string, unknown>> | undefined;
  const critical = result.critical as readonly Record<'variable' | 'value' | 'hour', string | number>[] | undefined;
  const fields: Record<string, unknown> = {
    ...result,
    promptTokens: tokens.prompt,
    completionTokens: tokens.completion,
    critical: critical?.map(({ variable, value, hour }) => `${variable}=${value}@${hour}`),
    sofa: sofa?.total,
    sofaMissing: sofa?.missing,
  };
  return csvLine(RESULT_COLUMNS.map((column) => flatten(fields[column])));
}

function flatten(value: unknown): Cell {
  if (Array.isArray(value)) return value.join(' | ');
  if (typeof value !== 'object' || value === null) return value as Cell;
  return Object.entries(value)
    .map(([name, inner]) => `${name}=${String(inner)}`)
    .join(' | ');
}
