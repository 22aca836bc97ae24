import { compareText } from '#engine';
import type { Format, UnreadCode } from './formats/reader';
import { likelierUnit } from './meaning/usual-values';
import type { Profile } from './pure/case';
import { VARIABLES, withoutRunning } from './pure/catalogue';
import { append } from './pure/group-by';
import { clip, type NoteCount, type NoteKind, plural, Tally } from './pure/notes';
import { doubtedUnitOf } from './pure/ranges';
import type { ReadOutcome } from './read';

export interface VariableSummary {
  readonly variable: string;
  readonly unit: string;
  readonly cases: number;
  readonly values: number;
  readonly lowest: number;
  /** The median of the cases' medians. A wrong unit shows here. */
  readonly typical: number;
  readonly highest: number;
}

/** A code, a column or a JSON field that means nothing here. */
export interface Unread {
  readonly kind: 'code' | 'column' | 'field';
  /** As warnings give it. */
  readonly name: string;
  /** As a mapping names it. */
  readonly code: string;
  /** Of a code, its values. Of the others, how often one was met. */
  count: number;
  cases: number;
  readonly units: string[];
}

export interface SuspiciousUnit {
  readonly variable: string;
  /** The unit that the numbers fit. */
  readonly likely: string;
  readonly reason: string;
}

export interface InputReport {
  readonly cases: number;
  readonly rejected: number;
  readonly formats: Partial<Record<Format, number>>;
  /** In how many cases each fact is known. */
  readonly profile: Readonly<Partial<Record<keyof Profile, number>>>;
  readonly variables: readonly VariableSummary[];
  /** Variables of the catalogue that no case has. */
  readonly missing: readonly string[];
  /** The most frequent first. */
  readonly unread: readonly Unread[];
  readonly suspiciousUnits: readonly SuspiciousUnit[];
  readonly notes: readonly Pick<NoteCount, 'kind' | 'subject' | 'count'>[];
  readonly warnings: readonly string[];
  /** The first few. */
  readonly rejections: readonly string[];
}

const MOST_REJECTIONS = 20;
const MOST_MEDIANS = 20_000;
const MOST_UNREAD = 20_000;
const MOST_UNITS = 3;

const UNREAD_KINDS: Partial<Record<NoteKind, Unread['kind']>> = { unknown: 'code', column: 'column', field: 'field' };
/** These name a value as its row does. The others put a code's meaning after it. */
const PLAINLY_NAMED: readonly Format[] = ['native', 'table', 'physionet', 'mimic3-benchmarks', 'meds'];

const median = (values: number[]): number => values.sort((a, b) => a - b)[(values.length - 1) >> 1] ?? NaN;

/** Adds up what was understood of an input, and what was not. */
export class InputSummary {
  private cases = 0;
  private rejected = 0;
  private readonly formats: InputReport['formats'] = {};
  private readonly profile: Partial<Record<keyof Profile, number>> = { age: 0, sex: 0, careUnit: 0, admittedAt: 0 };
  private readonly variables = new Map<
    string,
    { cases: number; values: number; lowest: number; highest: number; medians: number[] }
  >();
  private readonly tally = new Tally();
  private readonly unread = new Map<string, Unread>();
  private readonly rejections: string[] = [];

  add(outcome: ReadOutcome): void {
    for (const note of outcome.notes ?? []) {
      this.addNote(note, 'case' in outcome ? outcome.case.caseId : outcome.rejected.caseId);
      const kind = UNREAD_KINDS[note.kind];
      if (kind) this.addUnread(kind, note, outcome.format);
    }
    if ('rejected' in outcome) {
      for (const subject of outcome.rejected.unknownColumns ?? [])
        this.addUnread('column', { subject, count: 1, examples: [] });
      if ((this.rejected += 1) <= MOST_REJECTIONS)
        this.rejections.push(`${outcome.rejected.place}: ${outcome.rejected.cause}`);
      return;
    }
    this.cases += 1;
    this.formats[outcome.format] = (this.formats[outcome.format] ?? 0) + 1;
    for (const key of Object.keys(outcome.case.profile) as (keyof Profile)[])
      this.profile[key] = (this.profile[key] ?? 0) + 1;

    const series = new Map<string, number[]>();
    for (const { variable, value } of outcome.case.observations) {
      append(series, variable, value);
    }
    for (const [variable, values] of series) {
      const seen = this.variables.get(variable) ?? {
        cases: 0,
        values: 0,
        lowest: Infinity,
        highest: -Infinity,
        medians: [],
      };
      const middle = median(values);
      if ((seen.cases += 1) <= MOST_MEDIANS) seen.medians.push(middle);
      seen.values += values.length;
      seen.lowest = Math.min(seen.lowest, values[0] ?? Infinity);
      seen.highest = Math.max(seen.highest, values.at(-1) ?? -Infinity);
      this.variables.set(variable, seen);
    }
  }

  addUnreadCode({ code, name, count }: UnreadCode): void {
    const key = `code/${name}`;
    const before = this.unread.get(key)?.count ?? 0;
    this.unread.set(key, { kind: 'code', name, code, count: before + count, cases: 0, units: [] });
  }

  private addNote({ kind, subject, count, examples }: NoteCount, caseId = ''): void {
    // "few measurements, only 3 values" counts under its first words.
    if (kind === 'unvalidated') return this.tally.add({ kind, subject: subject.split(',')[0] });
    // Each case's window may have its own hours.
    if (kind === 'before' || kind === 'after') return this.tally.add({ kind }, count);
    const example = examples[0] && (kind === 'unreadable' ? `case ${clip(caseId)}, ${examples[0]}` : examples[0]);
    this.tally.add({ kind, subject, example }, count);
  }

  private addUnread(
    kind: Unread['kind'],
    { subject: name, count, examples }: Pick<NoteCount, 'subject' | 'count' | 'examples'>,
    format?: Format,
  ): void {
    const key = `${kind}/${name}`;
    const isCoded = kind === 'code' && format !== undefined && !PLAINLY_NAMED.includes(format);
    const code = isCoded ? name.replace(/^(\S*[\d_]\S*|[A-Z]+) .*/, '$1') : name;
    const seen = this.unread.get(key) ?? { kind, name, code, count: 0, cases: 0, units: [] };
    seen.count += count;
    seen.cases += Number(format !== undefined);
    for (const unit of examples)
      if (seen.units.length < MOST_UNITS && !seen.units.includes(unit)) seen.units.push(unit);
    if (this.unread.size < MOST_UNREAD) this.unread.set(key, seen);
  }

  report(): InputReport {
    const { cases, rejected, formats, profile, rejections } = this;
    const counts = this.tally.counts();
    const perCase = (kind: string): boolean => kind === 'unvalidated';
    const caseCounts = counts.filter(({ kind }) => perCase(kind)).map(({ count }) => count);
    const warnings = this.tally.warnings();
    const firstPerCase = warnings.length - caseCounts.length;
    const variables = VARIABLES.flatMap(({ name, unit }) => {
      const { medians, ...seen } = this.variables.get(name) ?? {};
      return medians ? [{ variable: name, unit, typical: median(medians), ...seen } as VariableSummary] : [];
    });
    return {
      ...{ cases, rejected, formats, profile, rejections },
      variables,
      unread: [...this.unread.values()].sort((a, b) => b.count - a.count || compareText(a.name, b.name)),
      suspiciousUnits: suspiciousUnits(variables, counts),
      missing: VARIABLES.map(({ name }) => name).filter(
        (name) => !this.variables.has(name) && name === withoutRunning(name),
      ),
      notes: counts.map(({ kind, subject, count }) => ({ kind, subject, count })),
      warnings: warnings.map((text, at) =>
        at < firstPerCase ? text : `${text} (cases: ${caseCounts[at - firstPerCase]})`,
      ),
    };
  }
}

function suspiciousUnits(variables: readonly VariableSummary[], counts: readonly NoteCount[]): SuspiciousUnit[] {
  const setAside = counts.flatMap(({ kind, subject: variable, count }) => {
    const likely = kind === 'suspect' ? doubtedUnitOf(variable) : undefined;
    return likely ? { variable, likely, reason: `${plural(count, 'value')} with no unit, set aside` } : [];
  });
  const kept = variables.flatMap(({ variable, unit, typical }) => {
    const likely = setAside.some((it) => it.variable === variable) ? undefined : likelierUnit(variable, typical);
    return likely ? { variable, likely, reason: `kept, though ${typical} ${unit} is not a typical value` } : [];
  });
  return [...setAside, ...kept];
}
