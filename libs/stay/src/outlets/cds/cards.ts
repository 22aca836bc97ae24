import { randomUUID } from 'node:crypto';
import { HOUR_MS } from '#ehr/pure';
import { DISCLAIMER, printable } from '#engine';
import { findEachPatient, findLiveStreams } from '#event-log';
import { sectionOf, type DeliberatingHost } from '#platform';
import { consoleLink, readBulletin, seriesOf, type Bulletin, type Live } from '../bulletin';
import { OUTLET_SETTINGS } from '../settings';
import { ageLine, criticalText, labelOf, riskLines, shownRisk, summaryOf } from '../wording';
import { matchChart, type ChartId } from './match';
import type { Card } from './protocol';

/** A whole case says nothing of a discharge, so it is taken to be over after this long. */
const WHOLE_CASE_MS = 48 * HOUR_MS;
/** A card's id begins with this many characters of its stream's, so feedback finds it and no card is stored. */
export const STREAM_PREFIX_LENGTH = 26;

export interface Cards {
  readonly cards: readonly Card[];
  /** The streams that they show, for the access log. */
  readonly shown: readonly string[];
  readonly isAmbiguous: boolean;
}

/** A card for each open stay of the chart's patient, and each whole case of the last two days. It calls no model. */
export async function cardsFor(host: DeliberatingHost, chart: readonly ChartId[], gatewayUrl: string): Promise<Cards> {
  const { manager } = (await host.log()).dataSource;
  const values = [...new Set(chart.map(({ value }) => value))];
  const found = (await Promise.all(values.map((patientId) => findEachPatient(manager, { patientId })))).flat();
  const candidates = new Map(found.flatMap(({ patient }) => (patient ? [[patient.records[0]?.id, patient]] : [])));
  const { systems } = sectionOf(host.settings, OUTLET_SETTINGS);
  const { patients, isAmbiguous } = matchChart(chart, [...candidates.values()], systems);

  const ids = patients.flatMap(({ records }) => records.map(({ id }) => id));
  const live: Live[] = ids.length > 0 ? await findLiveStreams(manager, { ids }) : [];
  const present = live.filter((it) => it.card ?? (!it.trigger && Date.now() - Number(it.acceptedAt) < WHOLE_CASE_MS));
  const bySeries = new Map(await Promise.all(present.map(async (it) => [await seriesOf(host, it), it.id] as const)));
  const read = await Promise.all([...bySeries].map(([series, id]) => readBulletin(host, series, id)));
  const bulletins = read.flatMap((bulletin) => (bulletin && streamsOf(bulletin).length > 0 ? bulletin : []));
  return { cards: bulletins.map((it) => cardOf(it, gatewayUrl)), shown: bulletins.flatMap(streamsOf), isAmbiguous };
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
