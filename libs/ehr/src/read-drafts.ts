import { isConnectEnvelope, payloadOf } from '#bus/connect';
import { InputError, isRecord } from '#engine';
import { isBenchmarkLeftover } from './formats/benchmark';
import { readDatabaseRow } from './formats/database-rows';
import { FhirRecords } from './formats/fhir/records';
import { Hl7Messages } from './formats/hl7/messages';
import { MedsEvents } from './formats/meds';
import { NativeRows } from './formats/native-rows';
import { isFlatRow, readNative, unwrapCases } from './formats/native';
import {
  type Collector,
  type Drafted,
  NotCasesError,
  NotTableError,
  placeOf,
  type ReadContext,
  rejection,
} from './formats/reader';
import { scoreHeader } from './formats/table-header';
import { Tables } from './formats/tables';
import { contentOf } from './io/content';
import type { Document, Origin } from './io/documents';
import type { JsonItem, JsonObject } from './io/json-values';
import { Parquet } from './io/parquet';
import { ResearchSets } from './research-sets';

/** Files that come with data sets. They are skipped where a folder or an archive is read. */
const COMPANION =
  /(^|[\\/])((readme|licen[cs]e|copying|notice|changelog|sha\d*sums|md5sums|manifest|dataset|mapping|package(-lock)?)(\.\w+)?|RECORDS)$|\.(md|ya?ml|toml|html?|pdf|docx?|png|jpe?g|svg|py|r|sh|js|ts|sql|ipynb|log|pkl|npy|npz|onnx)$/i;

/** Sends each file to the reader of its format, and keeps one file's fault from stopping the rest. */
export async function* readDrafts(documents: AsyncIterable<Document>, context: ReadContext): AsyncGenerator<Drafted> {
  const readers = new Readers(context);
  try {
    for await (const document of documents) {
      if (document.found && isBenchmarkLeftover(document.name)) continue;
      try {
        if (await readers.sets.read(document)) continue;
        if (document.found && COMPANION.test(document.name)) throw new NotCasesError('By its name it holds no cases');
        yield* readers.read(document);
      } catch (error) {
        if (error instanceof NotCasesError && document.found)
          context.notice(`Skipped ${document.name}. ${error.message}`);
        else if (error instanceof InputError || isSystemError(error)) yield rejection(document.name, error);
        else throw error;
      }
    }
    for (const collector of readers.collectors) yield* collector.drain();
  } finally {
    for (const collector of readers.collectors) collector.close();
  }
}

const isSystemError = (error: unknown): boolean => isRecord(error) && typeof error.syscall === 'string';

class Readers {
  readonly sets: ResearchSets;
  private readonly tables: Tables;
  private readonly rows: NativeRows;
  private readonly fhir: FhirRecords;
  private readonly hl7: Hl7Messages;
  private readonly meds: MedsEvents;

  constructor(private readonly context: ReadContext) {
    this.sets = new ResearchSets(context);
    this.tables = new Tables(context);
    this.rows = new NativeRows();
    this.fhir = new FhirRecords(context);
    this.hl7 = new Hl7Messages(context);
    this.meds = new MedsEvents(context);
  }

  get collectors(): readonly Collector[] {
    return [this.tables, this.rows, this.fhir, this.hl7, this.meds, this.sets];
  }

  async *read(document: Document): AsyncGenerator<Drafted> {
    if (document.kind === 'fault') throw document.error;
    if (document.kind === 'parquet')
      return yield* Parquet.reading(document, (file) => this.readParquet(document, file));
    if (document.kind === 'workbook') return yield* this.readWorkbook(document);
    const content = await contentOf(document.bytes, (cells) => scoreHeader(cells, this.context));
    switch (content.kind) {
      case 'table':
        return yield* this.tables.read(document, content.rows, content.separator);
      case 'json':
        return yield* this.readJson(document.name, content.items);
      case 'hl7':
        return yield* this.hl7.read(document.name, content.text);
      case 'empty':
        throw new InputError('It is empty');
      case 'markup':
        throw new InputError('It is XML or HTML. FHIR is read as JSON, and HL7 v2 in its pipe encoding');
      case 'binary':
        throw new NotCasesError('It is a binary file in no known format');
    }
  }

  private async *readJson(name: string, batches: AsyncIterable<JsonItem[]>): AsyncGenerator<Drafted> {
    let hasFhir = false;
    let isWhole = false;
    try {
      for await (const items of batches) {
        for (const item of items) {
          const place = placeOf(name, item.line);
          if ('fault' in item) yield rejection(place, new InputError(item.fault));
          else {
            for (const stated of isRecord(item.value) ? unwrapCases(item.value) : [item.value].flat()) {
              const value = isConnectEnvelope(stated) ? payloadOf(stated) : stated;
              if (!isRecord(value)) yield rejection(place, new InputError('Expected a JSON object'));
              else if (value.resourceType !== undefined) {
                hasFhir = true;
                yield* this.fhir.read(value, name, item.line);
              } else if (value.status === 'rejected' && typeof value.error === 'string') {
                // A line of `inspect` for a case that it could not read stays what it was.
                yield rejection(
                  place,
                  new InputError(value.error),
                  typeof value.caseId === 'string' ? value.caseId : undefined,
                );
              } else yield* this.readObject(value, place);
            }
          }
        }
      }
      isWhole = true;
    } finally {
      if (hasFhir && !isWhole) this.fhir.isDamaged = true;
    }
  }

  /** A whole case is given at once. A row waits for the others of its case. */
  private *readObject(value: JsonObject, place: string): Generator<Drafted> {
    const { context } = this;
    const rows = readDatabaseRow(value, place, context);
    for (const drafted of rows ?? [readNative(value, place, context)]) {
      if ('draft' in drafted && (rows || isFlatRow(value, context))) this.rows.add(drafted.draft, place);
      else yield drafted;
    }
  }

  private async *readWorkbook(document: Document & { kind: 'workbook' }): AsyncGenerator<Drafted> {
    const { sheetsOf } = await import('./io/workbook.js');
    const faults: { name: string; error: InputError }[] = [];
    let sheets = 0;
    for await (const sheet of sheetsOf(document.members)) {
      const name = (sheets += 1) === 1 ? document.name : `${document.name}/${sheet.name}`;
      try {
        yield* this.tables.read({ name, found: document.found }, sheet.rows);
      } catch (error) {
        if (!(error instanceof NotTableError || error instanceof NotCasesError)) throw error;
        faults.push({ name, error });
      }
    }
    // A workbook often has a cover, notes or a pivot beside its data.
    if (faults.length === sheets) throw faults[0]?.error ?? new InputError('The workbook has no visible sheet');
    for (const { name, error } of faults) this.context.notice(`Skipped a sheet of ${name}. ${error.message}`);
  }

  private async *readParquet(origin: Origin, file: Parquet): AsyncGenerator<Drafted> {
    if (!(await this.meds.read(origin.name, file))) yield* this.tables.read(origin, file.rows());
  }
}
