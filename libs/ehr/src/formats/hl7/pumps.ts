import type { Entry } from '../../pure/draft';
import { entriesOfAdministration, findDrug, type Quantity } from '../administration';
import { mdcNumber } from '../mdc';
import type { Header } from './header';
import type { Segment } from './segment';

/** What IHE PCD-01 and PCD-10 report of an infusion, by MDC number and name. */
const ROWS = {
  drug: [184514, 184330, 'MDC_DRUG_NAME_LABEL', 'MDC_DRUG_NAME_TYPE'],
  dose: [157924, 'MDC_RATE_DOSE'],
  strength: [157760, 'MDC_CONC_DRUG'],
  flow: [157784, 'MDC_FLOW_FLUID_PUMP'],
  currentFlow: [158014, 'MDC_FLOW_FLUID_PUMP_CURRENT'],
  status: [184519, 184508, 'MDC_PUMP_INFUSING_STATUS', 'MDC_PUMP_STAT'],
  delivery: [158005, 'MDC_DEV_PUMP_CURRENT_DELIVERY_STATUS', 'MDC_PUMP_CURRENT_DELIVERY_STATUS'],
  event: ['MDC_ATTR_EVT_COND'],
} as const;
type Role = keyof typeof ROWS;

const ROLES = new Map<unknown, Role>(
  Object.entries(ROWS).flatMap(([role, keys]) => keys.map((key) => [key, role as Role] as const)),
);

const roleOf = (obx: Segment): Role | undefined =>
  ROLES.get(obx.get(3, 2)) ??
  ROLES.get(obx.get(3)) ??
  (/^MD(C|IL)$/.test(obx.get(3, 3)) ? ROLES.get(mdcNumber(obx.get(3))) : undefined);

export const isPumpRow = (obx: Segment): boolean => roleOf(obx) !== undefined;

/** No pump has more channels than this, each with its few rows. */
const MOST_ROWS = 400;

/** Reads the rate of each drug on the pump that one OBR reports. */
export function readPumps(results: readonly Segment[], obr: Segment | undefined, header: Header): Entry[] {
  let drugs = 0;
  const rows = results
    .filter((obx) => isPumpRow(obx) && obx.words(5).length > 0 && !/^[XWD]$/.test(obx.get(11)))
    .slice(0, MOST_ROWS)
    .map((obx) => {
      const role = roleOf(obx);
      const path = obx.get(4).split('.');
      if (role === 'drug') drugs += 1;
      // OBX-4 is device, module, channel and row. Without it, a drug's rows follow its name.
      return {
        obx,
        role,
        module: path.slice(0, 2).join(),
        channel: path.length > 2 ? path.slice(0, 3).join() : Math.max(drugs, 1),
      };
    });
  const named = rows.filter(({ role }) => role === 'drug');
  const common = rows.filter(({ channel }) => !named.some((it) => it.channel === channel));
  if (named.length === 0) {
    const isInfusion = obr && rows.some(({ role }) => role !== 'event');
    return isInfusion
      ? readChannel(
          undefined,
          rows.map(({ obx }) => obx),
          obr,
          header,
        )
      : [];
  }
  return named.flatMap(({ obx, module, channel }) => {
    const isOthers = (it: (typeof rows)[number]): boolean =>
      it.module !== module && named.some((drug) => drug.module === it.module);
    const nearestFirst = [...rows.filter((it) => it.channel === channel), ...common.filter((it) => !isOthers(it))];
    return readChannel(
      obx,
      nearestFirst.map((it) => it.obx),
      obr,
      header,
    );
  });
}

function readChannel(
  name: Segment | undefined,
  rows: readonly Segment[],
  obr: Segment | undefined,
  header: Header,
): Entry[] {
  const row = (role: Role): Segment | undefined => rows.find((obx) => roleOf(obx) === role);
  const text = (role: Role): string => row(role)?.words(5).join(' ') ?? '';
  const quantity = (role: Role): Quantity | undefined =>
    row(role) && { value: row(role)?.get(5), unit: row(role)?.unit(6) };
  const drug = findDrug(name?.codings(5) ?? obr?.codings(4) ?? [], header.context);
  const [status, delivery, event] = [text('status'), text('delivery'), text('event')];
  const hasEnded = /DELIV_(STOP|COMP)/.test(event);
  // Between two rates a pump reports a stop, and at once a start.
  if (/transition/.test(delivery) && hasEnded) return [];
  const isOpenVein = /kvo/.test(delivery + status);
  const isStopped =
    /not-delivering/.test(delivery) ||
    /not-infusing|paus|idle|stop|standby|complete|off\b/i.test(status) ||
    (hasEnded && !isOpenVein) ||
    Number(quantity('currentFlow')?.value) === 0;
  const dose = isOpenVein ? quantity('currentFlow') : (quantity('dose') ?? quantity('flow') ?? quantity('currentFlow'));
  const isRunning = /infusing|delivering/.test(status + delivery) || isOpenVein || /DELIV_START/.test(event);
  if (!dose && !isStopped && !isRunning) return [];

  const { value, unit = '' } = quantity('strength') ?? {};
  const strength = /\/ml$/i.test(unit) && Number(value) > 0 ? { value, unit: unit.slice(0, -3) } : undefined;
  const stated = [row('event'), row('dose'), row('flow'), name].map((obx) => obx?.get(14));
  const start = [...stated, obr?.get(7)].map((it) => header.time(it)).find((it) => it && !it.dayOnly) ?? header.sent;
  const given = {
    start,
    dose,
    strength,
    route: [],
    state: isStopped ? 'stopped' : 'running',
    where: rows[0]?.where ?? '',
  } as const;
  return entriesOfAdministration(drug, given, { issued: header.sent?.ms }, header.context);
}
