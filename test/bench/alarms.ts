// Replays stays through the live rules and the shipped bundle, and counts their alarms:
// node dist/test/bench/alarms.js STAYS LABELS [EVERY]. With EVERY, it takes one stay in so many. No panel sits.
import { caseToFragments, readCases, readLabels, type ClinicalCase } from '#ehr';
import { mapConcurrently, type EffectContext } from '#engine';
import type { ExpertsResult } from '#experts/pure';
import { pinBundle, port } from '#mortality/host/experts';
import { openStay, type Ward } from '#test/live-stay';
import { openTestPlatform } from '#test/platform';
import { raisedBy } from '../../libs/stay/src/rules/course';

const LAST_HOURS = 24;
const AT_ONCE = 32;
const HOUR_MS = 3_600_000;

type Counts = Record<string, number>;
const count = (counts: Counts, name: string, more = 1): number => (counts[name] = (counts[name] ?? 0) + more);
const over = (counts: Counts, total: number): Counts =>
  Object.fromEntries(Object.entries(counts).map(([name, sum]) => [name, Number((sum / total).toFixed(3))]));

async function replay(whole: ClinicalCase, ward: Ward) {
  const stay = openStay({}, { ...ward, pace: HOUR_MS });
  const events: Counts = {};
  for (const { body } of caseToFragments(whole)) {
    const before = stay.state().course;
    await stay.trickle(body);
    const { course, pins } = stay.state();
    const { present } = course;
    const raised = present ? raisedBy(present, before, pins.settings) : [];
    if (raised.some((name) => name.startsWith('critical/'))) count(events, 'new now alarms');
    if (present?.bedside?.urgency === 'now' && before.present?.bedside?.urgency !== 'now')
      count(events, 'the row turns to now');
  }
  const { points, sittings } = stay.state().course;
  for (const { trigger } of sittings) count(events, `sittings for ${trigger}`);
  count(events, 'sittings', sittings.length);
  const hours = points.at(-1)?.hour ?? 0;
  const last = points.filter(({ hour }) => hour > hours - LAST_HOURS);
  const now = last.some(({ critical }) => critical?.length);
  const high = last.some(({ band, reliability }) => band === 'high' && reliability !== 'insufficient');
  return { events, hours, points, flags: { stays: true, now, high, either: now || high } };
}

async function main([stays = '', labelled = stays, every = '1']: string[]): Promise<void> {
  const platform = await openTestPlatform();
  const [bundle, experts, labels] = await Promise.all([pinBundle(platform), port(platform), readLabels(labelled)]);
  const context = { pinned: { bundle } } as unknown as EffectContext;
  const riskOf = async (attachment: ClinicalCase): Promise<number> => {
    const request = { kind: 'experts', models: bundle.expertsId, riskOnly: true, attachment } as const;
    return ((await experts.perform(request, context)) as ExpertsResult).risk;
  };
  async function* chosen(): AsyncGenerator<ClinicalCase> {
    let read = 0;
    for await (const outcome of readCases([stays], { wholeStay: true }))
      if ('case' in outcome && read++ % Number(every) === 0) yield outcome.case;
  }

  const [events, reliability, died, survived]: [Counts, Counts, Counts, Counts] = [{}, {}, {}, {}];
  let [days, hours, done] = [0, 0, 0];
  const replayed = mapConcurrently(chosen(), AT_ONCE, async (whole) => ({
    label: labels.find(whole),
    ...(await replay(whole, { bundle, experts: riskOf })),
  }));
  for await (const stay of replayed) {
    days += stay.hours / 24;
    hours += stay.points.length;
    for (const [name, times] of Object.entries(stay.events)) count(events, name, times);
    for (const point of stay.points) count(reliability, point.reliability ?? 'none');
    for (const [name, isSo] of Object.entries(stay.label ? stay.flags : {}))
      count(stay.label!.died ? died : survived, name, Number(isSo));
    if (++done % 100 === 0) console.error(`${done} stays`);
  }
  const figures = {
    aPatientDay: over(events, days),
    shareOfHours: over(reliability, hours),
    inLastDay: { died, survived },
  };
  console.log(JSON.stringify({ stays: done, patientDays: Math.round(days), ...figures }, undefined, 2));
  await platform.close();
}

void main(process.argv.slice(2));
