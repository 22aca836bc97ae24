import { withoutUndefined } from '#engine';
import { boundedId } from '../../meaning/ids';
import { unreadable } from '../../meaning/measure';
import type { Term } from '../../meaning/terms';
import { findVariable } from '../../pure/catalogue';
import type { Entry, Moment } from '../../pure/draft';
import { clip, quote } from '../../pure/notes';
import { entriesOfResult, pickLabel } from '../coded-result';
import { type CodedTerm, findCoded } from '../coded-term';
import { joinSpecimens, screenSpecimen, type Specimen, specimenInName, specimenOf } from '../specimen';
import { type Header, isWithin } from './header';
import { isPumpRow, readPumps } from './pumps';
import { MOST_REPETITIONS, type Segment } from './segment';

/** One OBR with what belongs to it. Results that come before any OBR have none. */
export interface Order {
  readonly orc?: Segment;
  readonly obr?: Segment;
  readonly specimens: Segment[];
  readonly results: Segment[];
}

/** In ORU, a specimen follows its order. In OUL^R22 and R23 it comes before its orders, and ORC after its OBR. */
export function ordersIn(segments: readonly Segment[], { type, event }: Header): Order[] {
  const specimenLeads = type === 'OUL' && event !== 'R24';
  const orders: (Order & { orc?: Segment })[] = [{ specimens: [], results: [] }];
  let orc: Segment | undefined;
  let leading: Segment[] = [];
  for (const segment of segments) {
    const order = orders.at(-1) as (typeof orders)[number];
    if (segment.name === 'OBR') {
      orders.push({ orc, obr: segment, specimens: [...leading], results: [] });
      orc = undefined;
    } else if (segment.name === 'OBX') order.results.push(segment);
    else if (segment.name === 'SPM' && (specimenLeads || orders.length === 1)) {
      leading = [segment];
      if (orders.length === 1) order.specimens.push(segment);
    } else if (segment.name === 'SPM') order.specimens.push(segment);
    else if (segment.name === 'ORC' && type === 'OUL' && event !== 'R21') Object.assign(order, { orc: segment });
    else if (segment.name === 'ORC') orc = segment;
  }
  return orders;
}

type Verdict = Entry['status'] | 'final' | 'no result';
const verdicts = (table: Record<string, Verdict>): ReadonlyMap<string, Verdict> =>
  new Map(Object.entries(table).flatMap(([letters, verdict]) => [...letters].map((it) => [it, verdict] as const)));

/** HL7 table 0085. */
const RESULT_STATUS = verdicts({
  FUVB: 'final',
  PRSI: 'preliminary',
  CA: 'corrected',
  WDX: 'withdrawn',
  NO: 'no result',
});
/** HL7 table 0123. It stands in for a status that OBX lacks. */
const ORDER_STATUS = verdicts({ F: 'final', PRANOIS: 'preliminary', CM: 'corrected', X: 'withdrawn', YZ: 'no result' });
/** HL7 tables 0119 and 0038. An order that is discontinued keeps the results that it gave. */
const isCancelled = ({ orc, obr }: Order): boolean =>
  obr?.get(25).toUpperCase() === 'X' || /^(CA|OC|CR)$/.test(orc?.get(1) ?? '') || orc?.get(5) === 'CA';
/** IHE PCD's flags in OBX-8 for a reading that is not the patient's. */
const NOT_A_READING = /^(INV|NAV|NI|CAL|TEST|DEMO|SIM)$/;
/** LOINC: the source and the type of a specimen, sent as a result of their own. */
const SPECIMEN_CODES = new Set(['31208-2', '66746-9']);
const isSpecimenResult = (obx: Segment): boolean =>
  SPECIMEN_CODES.has(obx.get(3)) || /^(specimen|sample)( (type|source))?$/i.test(obx.get(3, 2));

const NO_TIME = 'Some results have no time in OBX-14 or OBR-7, and got that of their message';

/** Reads the results of one order. */
export class OrderReader {
  private readonly order: Entry['orderedAs'];
  private readonly specimen: Specimen | undefined;
  /** A device states a time once, for a channel, and the readings within that channel take it. */
  private readonly channelTimes = new Map<string, string>();
  private readonly withdrawn = new Set<string>();

  constructor(
    private readonly segments: Order,
    private readonly header: Header,
    private readonly entries: Entry[],
  ) {
    const { orc, obr, specimens, results } = segments;
    const id = [obr?.get(3), orc?.get(3), obr?.get(2), orc?.get(2)].find(Boolean);
    const panel = obr && clip(obr.get(4));
    this.order =
      obr && withoutUndefined({ id: id && boundedId(id), panel: panel || undefined, ms: header.time(obr.get(7))?.ms });
    const stated = [
      ...specimens.map((spm) => spm.words(4)),
      specimens.some((spm) => spm.get(4)) ? [] : (obr?.subcomponents(15)[0]?.[0]?.slice(0, 2) ?? []),
      ...results.filter(isSpecimenResult).map((obx) => obx.words(5)),
    ];
    this.specimen = joinSpecimens(stated.map(specimenOf), specimenInName(obr?.words(4) ?? []));
  }

  read(): void {
    const { order, entries, segments, header } = this;
    if (isCancelled(segments) && (order?.id ?? order?.ms) !== undefined) {
      const time = header.time(segments.obr?.get(7));
      entries.push({ orderedAs: order, time, status: 'withdrawn', issued: header.sent?.ms });
    }
    for (const obx of segments.results) if (!isPumpRow(obx)) this.readResult(obx);
    if (!isCancelled(segments)) entries.push(...readPumps(segments.results, segments.obr, header));
  }

  private readResult(obx: Segment): void {
    const { entries, header } = this;
    if (obx.get(14) && obx.get(4) && !obx.get(5)) this.channelTimes.set(obx.get(4).replace(/(\.0)+$/, ''), obx.get(14));
    // A device describes its own parts in rows with no type and no value.
    if (isSpecimenResult(obx) || (!obx.get(2) && !obx.get(5) && /^(MDC|NOM)_/.test(obx.get(3, 2)))) return;
    const coded = findCoded(obx.codings(3), header.context.vocabulary);
    const { term } = coded;
    const { where } = obx;
    if (typeof term !== 'object') return void entries.push(...entriesOfResult(coded, { value: '', where }, {}, {}));

    // These change the standing of a result that was sent before, and need not repeat it.
    if (/^[UVAB]$/.test(obx.get(11)) && obx.words(5).length === 0) return;
    const status = this.statusOf(obx);
    if (typeof status === 'object')
      return void entries.push({ note: { kind: 'status', subject: term.variable, ...status } });
    const time = this.timeOf(obx, term);
    if (!time) return;
    const values = obx.repetitions(5);
    if (values.length > MOST_REPETITIONS || /^(NA|MA)$/.test(obx.get(2)))
      return void entries.push(unreadable(where, `it is a series of ${term.variable}, with no time for each value`));
    // What follows a deletion in one message is newer than it.
    const slot = `${term.variable}/${time.ms}`;
    const issued = header.sent && header.sent.ms + Number(status !== 'withdrawn' && this.withdrawn.has(slot));
    if (status === 'withdrawn') this.withdrawn.add(slot);
    this.add(coded, term, obx, { time, status, orderedAs: this.order, issued });
  }

  private add(coded: CodedTerm, term: Term, obx: Segment, shared: Entry): void {
    const { entries } = this;
    const specimen = joinSpecimens([this.specimen], coded.isNamed ? specimenInName(obx.words(3)) : undefined);
    const unit = obx.unit(6, term);
    for (const parts of obx.repetitions(5)) {
      const stated = { value: valueOf(obx.get(2), parts, term), unit, where: obx.where };
      for (const entry of entriesOfResult(coded, stated, shared, this.header.context.conventions))
        entries.push(screenSpecimen(entry, specimen, coded.isNamed ?? false));
    }
  }

  /** The status, or why the result is none. */
  private statusOf(obx: Segment): Entry['status'] | { example: string } {
    const { obr } = this.segments;
    if (isCancelled(this.segments)) return 'withdrawn';
    const [own, ofOrder = ''] = [obx.get(11), obr?.get(25)];
    const [field, stated, table] = own ? ['OBX-11', own, RESULT_STATUS] : ['OBR-25', ofOrder, ORDER_STATUS];
    const verdict =
      stated === ''
        ? 'final'
        : table.get(stated.toUpperCase().replace(/^(F)INAL$|^(P)RELIM\w*$|^(C)ORRECT\w*$/, '$1$2$3'));
    if (verdict === 'withdrawn') return verdict;
    if (verdict === undefined || verdict === 'no result') return { example: `${field} is ${quote(stated)}` };
    const flag = obx.repetitions(8).find(([code = '']) => NOT_A_READING.test(code))?.[0];
    if (flag) return { example: `OBX-8 is ${quote(flag)}` };
    return verdict === 'final' ? undefined : verdict;
  }

  /** Where there is none, it says why. */
  private timeOf(obx: Segment, { variable }: Term): Moment | undefined {
    const { header, entries } = this;
    const { obr, specimens } = this.segments;
    const path = obx.get(4).split('.');
    const inherited = path.map((_, index) => this.channelTimes.get(path.slice(0, path.length - index).join('.')));
    // An amount belongs to the end of its collection.
    const end = findVariable(variable)?.kind === 'amount' ? obr?.get(8) : undefined;
    const [stated, ...others] = [obx.get(14), ...inherited, end, obr?.get(7), specimens[0]?.get(17)].filter(Boolean);
    const time = stated === undefined ? header.sent : header.time(stated);
    if (!time)
      return void entries.push(unreadable(obx.where, stated ? `${quote(stated)} is not a time` : 'it has no time'));
    if (stated === undefined) entries.push({ note: { kind: 'assumed', subject: NO_TIME } });
    return (time.dayOnly && others.map((it) => header.time(it)).find((it) => it && isWithin(it, time))) || time;
  }
}

function valueOf(type: string, parts: readonly string[], term: Term): string | number {
  if (type === 'SN') return parts.join('').replace(/^=/, '');
  if (/^C[EWN]/.test(type)) return pickLabel(parts, term) ?? (parts[0] || (parts[1] ?? ''));
  return pickLabel([parts.join('^')], term) ?? parts.join('^');
}
