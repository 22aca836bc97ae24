import { randomUUID } from 'node:crypto';
import { HOUR_MS } from '#ehr/pure';
import { DISCLAIMER, printable } from '#engine';
import { findEachPatient, findLiveStreams } from '#event-log';
import { sectionOf, type DeliberatingHost } from '#platform';
import type { AnyStay } from '../../rules';
import { consoleLink, readBulletin, seriesOf, type Bulletin, type Live } from '../bulletin';
import { OUTLET_SETTINGS } from '../settings';
import { ageLine, criticalText, labelOf, riskLines, shownRisk, summaryOf } from '../wording';
import { contradicts, matchChart, type Chart } from './match';
import type { Card } from './protocol';

/** A whole case says nothing of a discharge, so it is taken to be over after this long. */
const WHOLE_CASE_MS = 48 * HOUR_MS;
/** A card's id begins with this many characters of its stream's, so feedback finds it and no card is stored. */
export const STREAM_PREFIX_LENGTH = 26;

export interface Cards {
  readonly cards: readonly Card[];
  /** The streams that they show, for the access log. */
  readonly shown: readonly string[];
  /** The chart's number fits two patients, or one whom the chart contradicts. */
  readonly isAmbiguous: boolean;
}

export interface Reader {
  readonly gatewayUrl: string;
  /** The only wards that the reader may see. */
  readonly wards?: readonly string[];
}

/** A card for each open stay of the chart's patient, and each whole case of the last two days. It calls no model. */
export async function cardsFor(host: DeliberatingHost, chart: Chart, { gatewayUrl, wards }: Reader): Promise<Cards> {
  const {
    dataSource: { manager },
    directory,
  } = await host.log();
  const values = [...new Set(chart.ids.map(({ value }) => value))];
  const found = (await Promise.all(values.map((patientId) => findEachPatient(manager, { patientId })))).flat();
  const candidates = new Map(found.flatMap(({ patient }) => (patient ? [[patient.records[0]?.id, patient]] : [])));
  const { systems } = sectionOf(host.settings, OUTLET_SETTINGS);
  const { patients, by, isAmbiguous } = matchChart(chart.ids, [...candidates.values()], systems);

  const ids = patients.flatMap(({ records }) => records.map(({ id }) => id));
  const live: Live[] = ids.length > 0 ? await findLiveStreams(manager, { ids }) : [];
  const present = live.filter((it) => it.card ?? (!it.trigger && Date.now() - Number(it.acceptedAt) < WHOLE_CASE_MS));
  const bySeries = new Map(await Promise.all(present.map(async (it) => [await seriesOf(host, it), it.id] as const)));
  const read = await Promise.all([...bySeries].map(([series, id]) => readBulletin(host, series, id)));
  const own = read.flatMap((bulletin) => (bulletin && streamsOf(bulletin).length > 0 ? bulletin : []));
  if (by === 'value' && (await Promise.all(own.map((it) => isOfAnother(host, it, chart)))).includes(true))
    return { cards: [], shown: [], isAmbiguous: true };

  const bulletins: Bulletin[] = [];
  for (const bulletin of own) {
    const allowed = wards ? await Promise.all(streamsOf(bulletin).map((id) => directory.isInWards(id, wards))) : [];
    if (!allowed.includes(false)) bulletins.push(bulletin);
  }
  return { cards: bulletins.map((it) => cardOf(it, gatewayUrl)), shown: bulletins.flatMap(streamsOf), isAmbiguous };
}

/** Two hospitals may give one number to two people, so a match by the number alone must not be contradicted. */
async function isOfAnother(host: DeliberatingHost, bulletin: Bulletin, chart: Chart): Promise<boolean> {
  if (!chart.sex && !chart.birthDate) return false;
  const { stay, pending, current, readAt } = bulletin;
  const { state } = (stay && (await host.deliberations.current<AnyStay>(stay.stayId))) ?? {};
  const { profile } = (pending ?? current)?.case ?? {};
  const year = Number.parseInt(profile?.admittedAt ?? new Date(readAt).toISOString());
  return contradicts(chart, { ...profile, ...(state?.version === 2 && state.header), year });
}

/** The first is the one whose risk the card gives. */
function streamsOf({ current, stay, pending }: Bulletin): string[] {
  const ids = [current?.result.status === 'completed' ? current.id : undefined, stay?.stayId, pending?.id, current?.id];
  return [...new Set(ids.filter((id) => id !== undefined))];
}

/** As code, in which Markdown makes no link or markup of anything. */
const quoted = (text: string): string => `\`${printable(text).replace(/[`\s]+/g, ' ')}\``;

function indicatorOf(bulletin: Bulletin): Card['indicator'] {
  if (bulletin.urgency === 'now' && !bulletin.isPast) return 'critical';
  const { riskBand, reliability } = shownRisk(bulletin);
  return bulletin.urgency !== 'routine' || (riskBand === 'high' && reliability !== 'insufficient') ? 'warning' : 'info';
}

function cardOf(bulletin: Bulletin, gatewayUrl: string): Card {
  const { caseId, names, stay, pending, current } = bulletin;
  const critical = criticalText(bulletin);
  const { support = [] } = stay ?? (pending ?? current)?.result ?? {};
  const paragraphs = [
    critical && `**${critical}**`,
    stay?.concerns.join(' '),
    riskLines(bulletin).join(' '),
    support.length > 0 && `Organ support: ${support.map(labelOf).join(', ')}.`,
    ageLine(bulletin),
    `Case ${quoted(caseId)}${names.patientId ? ` of patient ${quoted(names.patientId)}` : ''}. ${DISCLAIMER}`,
  ];
  return {
    uuid: streamsOf(bulletin)[0]!.slice(0, STREAM_PREFIX_LENGTH) + randomUUID().slice(STREAM_PREFIX_LENGTH),
    summary: summaryOf(bulletin),
    detail: paragraphs.filter(Boolean).join('\n\n'),
    indicator: indicatorOf(bulletin),
    source: { label: 'Consilium' },
    links: [{ label: 'Open in Consilium', url: consoleLink(gatewayUrl, bulletin), type: 'absolute' }],
  };
}
