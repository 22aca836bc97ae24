import { HOUR_MS } from '#ehr/pure';
import { type BoardWork, expectSources, readBoardWork, readSilences } from '#event-log';
import { sectionOf, type Host } from '#platform';
import type { Telemetry } from '#telemetry';
import { OUTLET_SETTINGS } from '../../outlets/settings';
import type { StayRow } from '../../rules';
import { allSources, listedSources } from './settings';

const STATES = ['current', 'no_risk', 'old', 'behind', 'failed'] as const;
const FIELDS = ['lastMessageAt', 'measuredAt', 'risk', 'reliability'] as const;
type Fields = { [Name in (typeof FIELDS)[number]]: StayRow[Name] | null };

const LONGEST_IDLE_SECONDS = 120;
/** A monitor's values keep a stay from being idle, and may rightly wait a quarter of an hour. */
const LONGEST_WAIT_SECONDS = 1200;

function stateOf(stay: BoardWork<Fields>, oldBefore: number): (typeof STATES)[number] {
  const { lastMessageAt, measuredAt, risk, reliability } = stay.fields;
  if (stay.status === 'failed') return 'failed';
  if (stay.status === 'running' && (stay.idleSeconds > LONGEST_IDLE_SECONDS || stay.waitSeconds > LONGEST_WAIT_SECONDS))
    return 'behind';
  if ([lastMessageAt, measuredAt].some((time) => time && Date.parse(time) < oldBefore)) return 'old';
  return typeof risk === 'number' && reliability !== 'insufficient' ? 'current' : 'no_risk';
}

/** These are read from the database at each scrape, so they outlast a restart, and every replica reports the same. */
export function watchFeed({ feed }: Telemetry, host: Pick<Host, 'log' | 'settings'>): void {
  let areExpected = false;
  feed.silence(async () => {
    const { dataSource } = await host.log();
    // A listed source that has never sent anything is silent from now on.
    if (!areExpected) await expectSources(dataSource, [...listedSources(host).keys()]);
    areExpected = true;
    const silences = await readSilences(dataSource, [...allSources(host).keys()]);
    return silences.map(({ source, seconds }) => ({ source, value: seconds }));
  });

  feed.limits(() =>
    [...allSources(host)]
      .flatMap(([source, { silentMinutes, lateMinutes }]) => [
        { source, of: 'silence', value: silentMinutes * 60 },
        { source, of: 'delay', value: lateMinutes * 60 },
      ])
      .filter(({ value }) => value > 0),
  );

  feed.openStays(async () => {
    const { dataSource } = await host.log();
    const stays = await readBoardWork<Fields>(dataSource, 'stay', 'stay.fragment.received', FIELDS);
    const oldBefore = Date.now() - sectionOf(host.settings, OUTLET_SETTINGS).oldAfterHours * HOUR_MS;
    const states = stays.map((stay) => stateOf(stay, oldBefore));
    return STATES.map((state) => ({ state, value: states.filter((it) => it === state).length }));
  });
}
