import { InputError, isRecord, messageOf, UsageError } from '#engine';
import { episodeOf } from './formats/benchmark';
import { placeOf, type StayLength } from './formats/reader';
import { findHeader, OUTCOME_COLUMN } from './formats/table-header';
import { contentOf } from './io/content';
import type { Row, Rows } from './io/delimited';
import { type Document, documentsAt, documentsOnDisk, requirePaths } from './io/documents';
import type { JsonItem } from './io/json-values';
import { Parquet } from './io/parquet';
import { findField } from './meaning/fields';
import { plainId } from './meaning/ids';
import { isMissing, parseNumber } from './meaning/numbers';
import { nameKey } from './meaning/terms';
import { parseTime, parseTimestamp } from './meaning/times';
import { roundHour } from './pure/rounding';
import { type ClinicalCase, WINDOW_HOURS } from './pure/case';
import { HOUR_MS } from './pure/draft';
import { append } from './pure/group-by';
import { quote } from './pure/notes';
import { contextOf, type InputOptions } from './read';
import { icuHoursOf, placeIn, surveySets } from './research-sets/survey';

export interface Label extends StayLength {
  /** Death in hospital. */
  readonly died: boolean;
  /** A MEDS label's prediction time, as an hour of the stay. Nothing later may be used to predict it. */
  readonly cutoffHour?: number;
  /** A label file's `icu_hours`. It says who was still in the unit at an hour that is asked for. */
  readonly statedIcuHours?: number;
  /** The other outcomes of PhysioNet 2012. They are never inputs. */
  readonly survivalDays?: number;
  readonly lengthOfStayDays?: number;
  readonly sapsI?: number;
  readonly sofa?: number;
}

export interface Labels {
  readonly size: number;
  /** Rows that were skipped, and why. */
  readonly warnings: readonly string[];
  find(
    stay: Pick<ClinicalCase, 'caseId'> & Partial<Pick<ClinicalCase, 'patientId' | 'encounterId' | 'profile'>>,
  ): Label | undefined;
  /** Each label that needs no case to be read, under the id that its file gives it. */
  listed(): ListedLabel[];
}

export interface ListedLabel {
  readonly id: string;
  readonly isOfPatient: boolean;
  readonly label: Label;
}

const OTHER_OUTCOMES = {
  survivalDays: 'survival',
  lengthOfStayDays: 'lengthofstay',
  sapsI: 'sapsi',
  sofa: 'sofa',
  statedIcuHours: 'icuhours',
};
const ID_FIELDS = ['case_id', 'encounter_id', 'patient_id'] as const;
const DIED = /^(1([.,]0+)?(e\+?0+)?|true|t|yes|y|died|dead|death|deceased|expired)$/i;
const SURVIVED = /^(0([.,]0+)?(e\+?0+)?|false|f|no|n|survived|survivor|alive)$/i;
const MOST_WARNINGS = 20;

/** The same id as a list file, a spreadsheet or a data frame writes it. */
const labelKey = (id: string): string => episodeOf(id)?.caseId ?? plainId(id.replace(/^(\d+)\.txt$/, '$1')).normalize();

class LabelTable implements Labels {
  size = 0;
  readonly warnings: string[] = [];
  private readonly byStay = new Map<string, Label>();
  private readonly byId = new Map<string, Label>();
  private readonly byPatient = new Map<string, Label>();
  private readonly timed = new Map<string, { at: number; label: Label }[]>();

  constructor(private readonly options: InputOptions) {}

  find({ caseId, encounterId, patientId, profile }: Parameters<Labels['find']>[0]): Label | undefined {
    const admitted = parseTime(profile?.admittedAt ?? '', 'admittedAt')?.moment.ms ?? NaN;
    const timed = (this.timed.get(patientId ?? caseId) ?? [])
      .map(({ at, label }) => ({ ...label, cutoffHour: roundHour((at - admitted) / HOUR_MS) }))
      .filter(({ cutoffHour }) => cutoffHour >= 0 && cutoffHour <= WINDOW_HOURS)
      .sort((a, b) => a.cutoffHour - b.cutoffHour);
    return (
      this.byStay.get(caseId) ??
      this.byId.get(labelKey(caseId)) ??
      this.byId.get(encounterId ?? '') ??
      timed[0] ??
      this.byPatient.get(patientId ?? caseId)
    );
  }

  listed(): ListedLabel[] {
    return [this.byStay, this.byId, this.byPatient].flatMap((labels) =>
      [...labels].map(([id, label]) => ({ id, label, isOfPatient: labels === this.byPatient })),
    );
  }

  /** Takes death in hospital from the research sets among the paths, and returns their `Place.key`s. */
  async readSets(paths: readonly string[]): Promise<Set<string>> {
    const keys = new Set<string>();
    for (const [key, { layout, stays, faults }] of await surveySets(documentsOnDisk(paths), contextOf(this.options))) {
      for (const { place, cause } of faults) this.warn(`${place}: ${cause}`);
      const known = stays.filter(({ died }) => died !== undefined);
      if (known.length > 0) keys.add(key);
      else if (stays.length > 0)
        this.warn(`${layout.title} gives the outcome in ${layout.outcomeColumn}, which is missing`);
      for (const stay of known) {
        const [id, died] = [stay.profile.caseId, stay.died === true];
        if (this.byStay.get(id)?.died === !died)
          throw new UsageError(`Two sets have a stay ${quote(id)}, with different outcomes`);
        this.byStay.set(id, { died, icuHours: icuHoursOf(stay) });
      }
      this.size += known.length;
    }
    return keys;
  }

  /** False where the rows have no column of ids or none of outcomes. */
  async read(name: string, rows: Rows): Promise<boolean> {
    const { header, body } = await findHeader(rows, (cells) => this.score(cells));
    if (!header) return false;
    // Two columns with no header: an id and its outcome.
    const isBare = header.cells.length === 2 && this.score(header.cells) < 2 && /^[01]$/.test(header.cells[1] ?? '');
    const names = isBare ? ['case_id', 'label'] : header.cells;
    const { id, idField, outcomes } = this.columnsOf(names);
    const [outcome] = outcomes;
    if (id < 0 || outcome === undefined) return false;
    if (outcomes.length > 1) {
      const candidates = outcomes.map((index) => quote(names[index] ?? '')).join(' and ');
      throw new InputError(
        `${name}: both ${candidates} could be the outcome. Rename the right one to in_hospital_death`,
      );
    }
    const column = (key: string): number => names.findIndex((it) => nameKey(it) === key);
    const time = column('predictiontime');
    const others = Object.entries(OTHER_OUTCOMES).map(([key, title]) => [key, column(title)] as const);

    const add = ({ line, cells }: Row): void => {
      const place = placeOf(name, line);
      const [key, text] = [labelKey(cells[id] ?? ''), cells[outcome]?.normalize('NFKC') ?? ''];
      if (!key) return this.warn(`${place}: skipped a row with no id`);
      if (!DIED.test(text) && !SURVIVED.test(text)) {
        return this.warn(
          `${place}: skipped a row, since ${isMissing(text) ? 'its outcome is missing' : `${quote(text)} is neither 0 nor 1`}`,
        );
      }
      const numbers = others.map(([field, index]) => [field, parseNumber(cells[index] ?? '')?.value ?? -1] as const);
      const label = { died: DIED.test(text), ...Object.fromEntries(numbers.filter(([, value]) => value >= 0)) };
      if (time >= 0 && idField === 'patient_id') {
        const at = parseTimestamp(cells[time] ?? '', place, contextOf(this.options).conventions)?.moment.ms;
        if (at === undefined) return this.warn(`${place}: skipped a row with no prediction time`);
        append(this.timed, key, { at, label });
      } else {
        const labels = idField === 'patient_id' ? this.byPatient : this.byId;
        const earlier = labels.get(key);
        if (earlier && earlier.died !== label.died)
          throw new InputError(`${place}: ${quote(key)} is labelled both 0 and 1`);
        if (earlier) return;
        labels.set(key, label);
      }
      this.size += 1;
    };
    if (isBare) add(header);
    for await (const batch of body) batch.forEach(add);
    return true;
  }

  score(cells: readonly string[]): number {
    const { id, outcomes } = this.columnsOf(cells);
    return id >= 0 && outcomes.length > 0 ? 3 : Number(id >= 0) + Number(outcomes.length > 0);
  }

  private columnsOf(names: readonly string[]): { id: number; idField?: string; outcomes: number[] } {
    const keys = names.map(nameKey);
    const fields = names.map(
      (name, at) =>
        this.options.mapping?.columns.get(keys[at] ?? '') ?? (keys[at] === 'id' ? 'case_id' : findField(name)?.field),
    );
    const idField = ID_FIELDS.find((field) => fields.includes(field));
    const matching = (pattern: RegExp): number[] => keys.flatMap((key, at) => (pattern.test(key) ? [at] : []));
    const certain = matching(/^(inhospitaldeath|ytrue|booleanvalue|hospitalexpireflag)$/).slice(0, 1);
    return {
      id: idField ? fields.indexOf(idField) : -1,
      idField,
      outcomes: certain.length > 0 ? certain : matching(OUTCOME_COLUMN),
    };
  }

  private warn(text: string): void {
    if (this.warnings.length < MOST_WARNINGS) this.warnings.push(text);
    else this.warnings[MOST_WARNINGS] = 'More rows were skipped';
  }
}

/** The outcomes that the research sets among some cases' paths hold themselves. Throws `UsageError` where there is none. */
export async function readOutcomes(paths: readonly string[], options: InputOptions = {}): Promise<Labels> {
  await requirePaths(paths);
  const labels = new LabelTable(options);
  await labels.readSets(paths);
  if (labels.size > 0) return labels;
  const causes =
    labels.warnings.length > 0 ? labels.warnings.slice(0, 3) : ['Only a folder of MIMIC or CLIF brings its own'];
  throw new UsageError(['Name the outcomes with --labels', ...causes].join('. '));
}

/** Reads outcomes from tables, JSON, MEDS label files, research sets, or folders and archives of them. Throws `UsageError` for a fault. */
export async function readLabels(paths: string | readonly string[], options: InputOptions = {}): Promise<Labels> {
  const labels = new LabelTable(options);
  const list = [paths].flat();
  let sets: Set<string> | undefined;
  for await (const document of documentsAt(list, options.stdin)) {
    const place = placeIn(document.name);
    // A set's admissions are a label file too, for cases that name their hospital stay.
    if (place && (sets ??= await labels.readSets(list)).has(place.key) && place.table !== 'admissions') continue;
    try {
      let isLabelFile = false;
      for await (const rows of tablesOf(document, labels))
        isLabelFile = (await labels.read(document.name, rows)) || isLabelFile;
      if (!isLabelFile && !document.found) {
        throw new InputError(
          'it needs a column of ids, such as case_id, and one of outcomes, such as in_hospital_death or label',
        );
      }
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new UsageError(
        `Cannot use the labels in ${document.name}: ${messageOf(error).replace(`${document.name}:`, 'line ').replace('line  ', '')}`,
      );
    }
  }
  if (labels.size === 0)
    throw new UsageError([`There is no label in ${list.join(', ')}`, ...labels.warnings.slice(0, 3)].join('. '));
  return labels;
}

async function* tablesOf(document: Document, labels: LabelTable): AsyncGenerator<Rows> {
  if (document.kind === 'fault') throw document.error;
  if (document.kind === 'workbook') {
    const { sheetsOf } = await import('./io/workbook.js');
    for await (const sheet of sheetsOf(document.members)) yield sheet.rows;
  } else if (document.kind === 'parquet') {
    yield* Parquet.reading(document, (file) => (labels.score(file.names) >= 3 ? [file.rows()] : []));
  } else {
    const content = await contentOf(document.bytes, (cells) => labels.score(cells));
    if (content.kind === 'table') yield content.rows;
    else if (content.kind === 'json') yield jsonRows(content.items, labels);
  }
}

/** Objects with an id and an outcome, or one object from ids to outcomes. */
async function* jsonRows(batches: AsyncIterable<JsonItem[]>, labels: LabelTable): AsyncGenerator<Row[]> {
  let names: string[] | undefined;
  const text = (value: unknown): string =>
    typeof value === 'object' || value === undefined ? '' : String(value).trim();
  for await (const items of batches) {
    for (const item of items) {
      if ('fault' in item) throw new InputError(`line ${item.line}: ${item.fault}`);
      const { value, line } = item;
      if (!isRecord(value)) continue;
      const isMap = !names && labels.score(Object.keys(value)) === 0;
      if (!names) yield [{ line: 0, cells: (names = isMap ? ['case_id', 'label'] : Object.keys(value)) }];
      if (isMap) yield Object.entries(value).map(([id, outcome]) => ({ line, cells: [id, text(outcome)] }));
      else yield [{ line, cells: names.map((name) => text(value[name])) }];
    }
  }
}
