import fc from 'fast-check';
import { readMessage } from '#ehr';
import { rebased } from '#ehr/pure';
import { digestOf, seededRandom } from '#engine';
import { hl7At, isoAt, message, obr, obx } from '#test/feed-messages';
import { openStay } from '#test/live-stay';

const fingerprint = ({ observations }) => parseInt(digestOf(observations).slice(0, 8), 16) / 2 ** 32;
const QUIET = { hours: [], onBandChange: false, onCritical: false };
const minutes = (count: number) => Array.from({ length: count }, (_, minute) => minute);
const pulseAt = (minute: number) => 70 + Math.floor(30 * seededRandom(minute)());

/** Each point of the trajectory must be what the same messages give as a file. */
async function expectAsFile(stay, file: string, from = 0) {
  const { trajectory } = stay.course();
  for (const { hour, risk } of trajectory.slice(from)) {
    const [read] = await readMessage(Buffer.from(file), { atHour: hour });
    expect([hour, risk]).toEqual([hour, fingerprint(rebased(read!))]);
  }
  expect(stay.divergences()).toEqual([]);
  return trajectory;
}

const nativeFile = (messages) =>
  JSON.stringify({
    caseId: '17',
    profile: messages.findLast((it) => it.profile)?.profile,
    observations: messages.flatMap((it) => it.observations ?? []),
  });

it("holds little of a monitor's days, and gives the risk of their file", async () => {
  const stay = openStay(QUIET, { experts: fingerprint, pace: 600_000 });
  const messages = minutes(62 * 6).map((tenth) => ({
    observations: minutes(10).map((more) => {
      const minute = 10 * tenth + more;
      return { variable: 'heart_rate', hour: minute / 60, value: pulseAt(minute) };
    }),
  }));
  await stay.trickle(...messages);
  expect(await expectAsFile(stay, nativeFile(messages), -8)).toHaveLength(62);
  expect(stay.streams).toHaveLength(2);
  expect(stay.state().record.batches.flat().length).toBeLessThanOrEqual(120);
  expect(stay.course().observations.length).toBeLessThan(48 * 8);
});

it('agrees with the file whatever comes late, twice, corrected or under a new admission time', async () => {
  const property = fc.asyncProperty(
    fc.boolean(),
    fc.constantFrom(20, 60, 61),
    fc.nat(),
    async (isTimed, seconds, seed) => {
      const random = seededRandom(seed);
      const at = (tick, more = {}) => {
        const hour = (tick * seconds) / 3600;
        return {
          variable: 'heart_rate',
          ...(isTimed ? { time: isoAt(hour) } : { hour }),
          value: pulseAt(tick),
          ...more,
        };
      };
      const ticks = minutes(Math.floor((4 * 3600) / seconds));
      const isLate = ticks.map(() => random() < 0.03);
      const anyTick = () => ticks[Math.floor(random() * ticks.length)];
      const messages = [
        { profile: { admittedAt: isoAt(0) } },
        ...minutes(12).map((part) => ({
          observations: ticks
            .filter((it) => !isLate[it] && Math.floor((12 * it) / ticks.length) === part)
            .map((it) => at(it)),
        })),
        ...ticks.filter((it) => isLate[it]).map((it) => ({ observations: [at(it)] })),
        ...[{}, { status: 'cancelled' }, { status: 'corrected', value: 190 }].map((more) => ({
          observations: [at(anyTick(), more)],
        })),
        { profile: { admittedAt: isoAt(random() < 0.5 ? 0 : -0.3) } },
      ];
      const stay = openStay(QUIET, { experts: fingerprint, continues: ({ size }) => size.fragments >= 9 });
      await stay.trickle(...messages);
      await expectAsFile(stay, nativeFile(messages));
    },
  );
  await fc.assert(property, { numRuns: 6, seed: 1 });
});

it("packs an HL7 monitor's unverified values, and assesses them four times an hour", async () => {
  const sent = { visit: '17', ward: 'MICU', admitted: hl7At(0) };
  const result = (minute, status = 'R', value = pulseAt(minute)) =>
    message(
      'ORU^R01',
      minute / 60,
      sent,
      obr(minute / 60, { 3: `O${minute}` }),
      obx('8867-4^^LN', value, { 11: status }),
    );
  const messages = [...minutes(180).map((minute) => result(minute)), result(62, 'F', 71)];
  const stay = openStay(QUIET, { experts: fingerprint, pace: 60_000 });
  await stay.trickle(...messages.slice(0, 60));
  const before = stay.assessments();
  await stay.trickle(...messages.slice(60, 180));
  expect(stay.assessments() - before).toBe(8);
  await stay.trickle(messages.at(-1)!);
  expect(stay.state().record.packed).toHaveLength(2);
  await expectAsFile(stay, messages.join(''));
});

it('cancels a packed value by its id', async () => {
  const at = (minute, more = {}) => ({
    variable: 'heart_rate',
    hour: minute / 60,
    value: 80,
    id: `${minute}`,
    ...more,
  });
  const messages = [
    { observations: minutes(180).map((it) => at(it)) },
    { observations: [at(59, { status: 'cancelled' })] },
  ];
  const stay = openStay(QUIET, { experts: fingerprint });
  await stay.trickle(...messages);
  expect((await expectAsFile(stay, nativeFile(messages)))[0].hour).toBeCloseTo(58 / 60);
});
