import { withoutUndefined } from '#engine';
import { boundedId } from '../../meaning/ids';
import { unreadable } from '../../meaning/measure';
import type { Term } from '../../meaning/terms';
import type { Entry } from '../../pure/draft';
import { quote } from '../../pure/notes';
import { entriesOfAdministration, findDrug, type Quantity, strengthIn, strengthOf } from '../administration';
import type { Header } from './header';
import type { Segment } from './segment';

/** HL7 has no code for the end of an infusion, so charts write it in RXA-9 or RXA-20. */
const STOPPED = /^(infusion )?(stop(ped)?|paused?|held|hold|discontinued)$/i;
/** HL7 table 0322: complete, and partly given. The rest are charts' own words. */
const GIVEN = /^(|CP|PA|complete|given|start(ed)?|restarted|new bag|rate.*)$/i;
const UNKNOWN_AMOUNT = '999';
const MINUTES: Readonly<Record<string, number>> = { S: 1 / 60, M: 1, H: 60, D: 1440 };

/** Reads each RXA of a RAS message. The RXO, RXE and RXG beside it are orders, and are not read. */
export function readAdministrations(segments: readonly Segment[], header: Header): Entry[] {
  const given: { rxa: Segment; orc?: Segment; rxr?: Segment }[] = [];
  let orc: Segment | undefined;
  let unrouted: typeof given = [];
  for (const segment of segments) {
    if (segment.name === 'ORC') [orc, unrouted] = [segment, []];
    else if (segment.name === 'RXA') {
      const one = { rxa: segment, orc };
      given.push(one);
      unrouted.push(one);
    } else if (segment.name === 'RXR') for (const one of unrouted.splice(0)) one.rxr = segment;
  }
  return given.flatMap((it) => readAdministration(it.rxa, it.orc, it.rxr, header));
}

function readAdministration(rxa: Segment, orc: Segment | undefined, rxr: Segment | undefined, header: Header): Entry[] {
  const { where } = rxa;
  const codings = rxa.codings(5);
  const drug = findDrug(codings, header.context);
  const term = typeof drug.term === 'object' ? drug.term : undefined;
  const start = header.time(rxa.get(3));
  if (term && !start) return [unreadable(where, 'RXA-3 is not a time')];
  const isStopped = [...rxa.words(9), ...rxa.words(20)].some((word) => STOPPED.test(word));
  const isDeleted = rxa.get(21) === 'D' || /^(CA|OC|CR)$/.test(orc?.get(1) ?? '');
  if (term && !isDeleted && !isStopped && (!GIVEN.test(rxa.get(20)) || rxa.get(18))) {
    const example = rxa.get(18) ? 'RXA-18 gives a refusal' : `RXA-20 is ${quote(rxa.get(20))}`;
    return [{ note: { kind: 'status', subject: term.variable, example } }];
  }
  const id = orc?.get(3) || orc?.get(2);
  const shared: Entry = {
    orderedAs: withoutUndefined({ id: id ? boundedId(id) : undefined, ms: start?.ms }),
    status: isDeleted ? 'withdrawn' : rxa.get(21) === 'U' ? 'corrected' : undefined,
    issued: header.sent?.ms,
  };
  const end = header.time(rxa.get(4));
  const hasEnd = end !== undefined && start !== undefined && end.ms > start.ms;
  const dose = doseOf(rxa, term);
  const volume = /^ml$/i.test(rxa.unit(24) ?? '') ? Number(rxa.get(23)) : 0;
  const given = {
    start,
    end,
    dose,
    strength: strengthOf(Number(rxa.get(13)), rxa.unit(14), volume) ?? strengthIn(codings),
    route: rxr?.words(1) ?? [],
    state:
      isStopped && !hasEnd ? 'stopped' : !dose && (rxa.get(12) || rxa.unit(7)?.includes('/')) ? 'running' : undefined,
    where,
  } as const;
  return entriesOfAdministration(drug, given, shared, header.context);
}

/** RXA-12 is the time in which the amount is given, as `H1` or `min`. Some senders put the whole rate there. */
function doseOf(rxa: Segment, term: Term | undefined): Quantity | undefined {
  const [amount, unit, per] = [rxa.get(6), rxa.unit(7, term), rxa.get(12)];
  const [, rate, rateUnit] = /^([\d.]+) ?([^\d\s/]+\/.+)$/.exec(per) ?? [];
  if (amount === '' || amount === UNKNOWN_AMOUNT)
    return rate === undefined ? undefined : { value: rate, unit: rateUnit };
  if (per === '' || unit === undefined || /\/(min|h)/i.test(unit)) return { value: amount, unit };
  if (rate !== undefined) return { value: rate, unit: rateUnit };
  const [, letter = '', count] = /^([SMHD])(\d+)$/.exec(per) ?? [];
  const minutes = (MINUTES[letter] ?? NaN) * Number(count);
  return minutes > 0
    ? { value: Number(amount) / minutes, unit: `${unit}/min` }
    : { value: amount, unit: `${unit}/${per.replace(/^1? ?\/?/, '')}` };
}
