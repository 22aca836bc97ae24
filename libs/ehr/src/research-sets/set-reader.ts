import { InputError } from '#engine';
import { attempt, type Drafted, type ReadContext, refuseOverflow, rejection } from '../formats/reader';
import type { Document } from '../io/documents';
import { unreadable } from '../meaning/measure';
import { CATALOGUE } from '../pure/case-rules';
import { findVariable } from '../pure/catalogue';
import { type Draft, HOUR_MS, NOTHING_MEASURED } from '../pure/draft';
import type { Note } from '../pure/notes';
import { windowAt } from '../pure/window';
import type { EventTable, RowReader } from './layout';
import { type Gathered, StayFacts } from './stay-facts';
import { covers, StayFinder } from './stay-finder';
import { conventionsOf, icuHoursOf, type Survey } from './survey';
import { scanTable } from './table';
import { idOf, type TableRow } from './table-row';
import { UnreadRows } from './unread-rows';

/** How an item's rows are read, or else how many were not. */
type Item = RowReader | { rows: number };

/** A column of free text that stands where the items should must not fill the memory. */
const MOST_ITEMS = 50_000;

/**
 * Reads the events of one copy of a research set, in any order, and gives a draft for each of its ICU stays. The stays
 * fit in memory, so a join is one look-up for each row. DuckDB was little faster, and would add 94 MB to the install.
 */
export class SetReader {
  private readonly byStay: StayFacts;
  private readonly finder: StayFinder;
  private readonly unread = new UnreadRows();
  private readonly failed: Set<string>;

  constructor(
    private readonly survey: Survey,
    private readonly context: ReadContext,
  ) {
    this.finder = new StayFinder(survey.stays);
    this.failed = new Set(survey.unread);
    this.byStay = new StayFacts(survey.stays);
  }

  async read(document: Document, table: string): Promise<void> {
    const { layout, files, stays, index } = this.survey;
    if (files.get(table) !== document.name)
      return this.context.notice(`Skipped ${document.name}, since ${files.get(table)} is the same table`);
    const events = layout.events.find(({ names }) => names.includes(table));
    if (!events && !index.tables[table]) this.unread.tables.push(table);
    if (!events || stays.length === 0) return;
    const progress = this.context.progress?.(`Reading ${table}`);
    const itemOf = this.itemsOf(events);
    this.failed.add(table);
    try {
      await scanTable(document, {
        table,
        columns: events.columns,
        conventions: conventionsOf(layout, this.context),
        readerOf: (name) => {
          const item = itemOf(name);
          if (typeof item === 'function') return item;
          item.rows += 1;
          return undefined;
        },
        visit: (row, read) => this.add(row, read),
        report: progress?.update,
      });
    } finally {
      progress?.stop();
    }
    this.failed.delete(table);
  }

  private itemsOf(events: EventTable): (name: string) => Item {
    const items = new Map<string, Item>();
    return (name) => {
      let item = items.get(name);
      if (item) return item;
      if (items.size >= MOST_ITEMS || name.length > 100) return this.unread.unnamed;
      const id = idOf(name);
      const mapped = this.context.vocabulary.findMapped(id);
      item = mapped === 'ignore' ? { rows: 0 } : (events.readerOf(id, mapped) ?? this.unread.counterOf(id));
      items.set(name, item);
      return item;
    };
  }

  private add(row: TableRow, read: RowReader): void {
    const named = this.finder.named(row);
    const stays = named ?? this.finder.ofPatient(row);
    if (stays.length === 0) return void (this.unread.outside += 1);
    const time = row.isBroken ? undefined : (row.time('time') ?? row.time('laterTime'));
    if (time === undefined) {
      const cause = row.isBroken ? 'its cells do not match the header' : 'it has no date and time';
      for (const stay of stays) this.byStay.add(stay, unreadable(row.where, cause), stay.start);
      return;
    }
    let isKept = false;
    const facts = named || stays.some((stay) => covers(stay, time, true)) ? read(row) : undefined;
    for (const fact of facts ?? []) {
      for (const stay of stays) {
        if (!named && !covers(stay, time, findVariable(fact.variable ?? '')?.lasts === true)) continue;
        this.byStay.add(stay, fact, time);
        isKept = true;
      }
    }
    if (!isKept && facts?.length !== 0) this.unread.outside += 1;
  }

  *drain(): Generator<Drafted> {
    const { layout, folder, files, stays, faults, index } = this.survey;
    for (const rejected of faults) yield { rejected };
    if (stays.length === 0) return;
    const gaps = this.gaps();
    for (const text of this.unread.sentences(index.labels)) this.context.notice(`${layout.title}: ${text}`);
    for (const code of this.unread.codes(index.labels)) this.context.onUnread?.(code);
    if (!layout.events.some(({ names }) => names.some((name) => files.has(name)))) {
      const wanted = layout.events.map(({ names }) => names[0]).join(', ');
      return yield rejection(folder, new InputError(`The set has no table of measurements, such as ${wanted}`));
    }
    for (const gathered of this.byStay.drain()) {
      const { stay } = gathered;
      const drafted = attempt(layout.format, files.get(layout.staysTable) ?? folder, stay.profile.caseId, () =>
        this.draft(gathered, gaps),
      );
      yield 'draft' in drafted ? { ...drafted, icuHours: icuHoursOf(stay) } : drafted;
    }
  }

  close(): void {
    this.byStay.close();
  }

  /** A case says which tables were missing or damaged, so that an unknown infusion is not taken for none. */
  private gaps(): Note[] {
    const { layout, files, index } = this.survey;
    const tables = [
      ...Object.entries(index.tables).map(([name, { gives }]) => ({ names: [name], gives })),
      ...layout.events,
    ];
    const isThere = ({ names }: { names: readonly string[] }): boolean => names.some((name) => files.has(name));
    const given = new Set(tables.filter(isThere).map(({ gives }) => gives));
    const notes: Note[] = [];
    for (const table of tables) {
      if (table.gives === undefined) continue;
      if (table.names.some((name) => this.failed.has(name))) notes.push({ kind: 'damaged' });
      if (given.has(table.gives)) continue;
      given.add(table.gives);
      notes.push({ kind: 'assumed', subject: `The set lacks the table ${table.names[0]}, which gives ${table.gives}` });
    }
    return notes;
  }

  private draft({ stay: { profile, start }, entries, facts, overflowed }: Gathered, gaps: readonly Note[]): Draft {
    refuseOverflow(overflowed);
    const { atHour } = this.context;
    const { to } = windowAt(atHour, Infinity, CATALOGUE);
    // Not even a warning may tell of what came after the window.
    const kept = entries.filter(({ value, hour = 0 }) => value !== undefined || hour <= to);
    for (const note of gaps) kept.push({ note });
    const history = facts.find((it) => it.chronicDialysis !== undefined && it.time <= start + to * HOUR_MS);
    const isEmpty = !entries.some(({ value, hour = 0 }) => value !== undefined && hour >= 0);
    return {
      ...profile,
      admitted: this.survey.layout.isZoned ? { ms: start } : { ms: start, local: true },
      chronicDialysis: history?.chronicDialysis,
      entries: kept,
      warnings: isEmpty ? [NOTHING_MEASURED] : undefined,
    };
  }
}
