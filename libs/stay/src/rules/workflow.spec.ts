import fc from 'fast-check';
import { caseToFragments, readMessage } from '#ehr';
import { rebased } from '#ehr/pure';
import { digestOf } from '#engine';
import { openStay } from '#test/live-stay';
import { readOne } from '#test/read-input';
import { hl7Message, hl7Messages, hl7Time, pv1, stays } from '#test/stay-formats';

const AT_THE_BEDSIDE = { pace: 3_600_000 };
const RELEASED = { untilHour: 48 };
const UNALARMED = { onCritical: false };

const value = (variable, hour, value, more = {}) => ({ observations: [{ variable, hour, value, ...more }] });
const lactate = (hour, level = 0.5, more = {}) => value('lactate', hour, level, more);
const lastValues = (stay) => stay.submitted.at(-1).observations.map(({ hour, value }) => `${hour}=${value}`);
const range = (from, to, step = 1) =>
  Array.from({ length: Math.floor((to - from) / step) + 1 }, (_, i) => from + i * step);
/** A risk that any change to the window changes. */
const fingerprint = ({ observations }) => parseInt(digestOf(observations).slice(0, 8), 16) / 2 ** 32;

async function asFile(messages, atHour) {
  const observations = messages.flatMap((it) => it.observations ?? []);
  return (await readMessage(Buffer.from(JSON.stringify({ caseId: '17', atHour, observations }))))[0]!;
}

describe('with untilHour 48', () => {
  it('deliberates at 24 and 48 hours, each time on the values up to that hour', async () => {
    const stay = openStay(RELEASED, AT_THE_BEDSIDE);
    await stay.trickle(lactate(1), lactate(23));
    expect(stay.sittings()).toEqual([]);
    await stay.trickle(lactate(24.5), lactate(47.5));
    expect(lastValues(stay)).toEqual(['1=0.5', '23=0.5']);
    await stay.trickle(lactate(48.1), lactate(60, 18), lactate(100), { discharged: true });
    expect(stay.sittings()).toEqual(['hour 24', 'hour 48']);
    expect(lastValues(stay)).toHaveLength(4);
    expect(stay.course()).toMatchObject({
      hour: 48,
      warnings: expect.arrayContaining([expect.stringMatching(/3 values after the first 48/)]),
    });
  });

  it('deliberates on each request, and at discharge', async () => {
    const stay = openStay(RELEASED);
    await stay.trickle({ deliberate: true }, lactate(2), lactate(3), { deliberate: true }, lactate(3.5), {
      discharged: true,
    });
    expect(stay.sittings()).toEqual(['request 2', 'request 3', 'discharge 48']);
  });

  it('deliberates when the risk has changed band, but not within the least interval', async () => {
    const stay = openStay(RELEASED, AT_THE_BEDSIDE);
    await stay.trickle(lactate(1), lactate(5), lactate(6, 0.9), lactate(7, 4));
    expect(stay.sittings()).toEqual(['band 7']);
    await stay.trickle(lactate(8, 2), lactate(10.9, 2));
    expect(stay.sittings()).toEqual(['band 7']);
    await stay.trickle(lactate(11, 2), lactate(16, 2.5));
    expect(stay.sittings()).toEqual(['band 7', 'band 11']);
    expect(stay.divergences()).toEqual([]);
  });
});

describe('the rolling risk', () => {
  const fiveDays = [
    value('weight', 0, 80),
    value('norepinephrine', 0, 0.1),
    ...range(1, 120).map((hour) => lactate(hour + 0.5, 1 + (hour % 7) / 10)),
  ];

  it.each(['trickle', 'burst'])("is the file's at every hour of a %s, across streams", async (how) => {
    const continues = ({ size }) => size.fragments >= 15;
    const stay = openStay({ onBandChange: false }, { experts: fingerprint, continues });
    await stay[how](...fiveDays);
    const { trajectory, support } = stay.course();
    expect(trajectory.map(({ hour }) => Math.floor(hour))).toEqual(range(0, 120));
    for (const { hour, risk } of trajectory) expect(risk).toBe(fingerprint(rebased(await asFile(fiveDays, hour))));
    expect(support).toEqual(['norepinephrine']);
    expect(stay.sittings().slice(1)).toEqual([24, 48, 72, 96, 120].map((hour) => `hour ${hour}`));
    expect(stay.submitted.filter(({ unreadHours }) => unreadHours)).toEqual([]);
    expect(stay.streams.length).toBeGreaterThan(5);
    expect(stay.divergences()).toEqual([]);
  });

  it('lets go of what has left the window, and goes past any count of fragments', async () => {
    const stay = openStay({}, { continues: ({ size }) => size.fragments >= 20 });
    await stay.trickle(...range(1, 200).map((hour) => lactate(hour)));
    expect(stay.state().record.batches.flat().length).toBeLessThan(80);
    expect(stay.course().trajectory).toHaveLength(200);
  });

  it('puts earlier points right when a value comes late', async () => {
    const stay = openStay();
    await stay.trickle(lactate(1), value('heart_rate', 2, 80), value('heart_rate', 3, 80), lactate(1.5, 2));
    expect(stay.course().trajectory).toMatchObject([1.5, 2, 3].map((hour) => ({ hour, risk: 0.2 })));
  });

  it("assesses a monitor's minutes five times an hour, and a critical one at once", async () => {
    const stay = openStay({}, { pace: 60_000 });
    const pulses = (from, to, rate) => range(from, to).map((minute) => value('heart_rate', minute / 60, rate));
    await stay.trickle(...pulses(0, 119, 80));
    const before = stay.assessments();
    await stay.trickle(...pulses(120, 180, 80));
    expect(stay.assessments() - before).toBeLessThanOrEqual(7);
    await stay.trickle(...pulses(181, 188, 190));
    expect(stay.course()).toMatchObject({ urgency: 'now', critical: [{ variable: 'heart_rate', value: 190 }] });
  });

  it('assesses 103,681 values as their file does, and keeps an extreme that lasts', async () => {
    const observations = range(0, 103_680).map((tick) => ({
      variable: 'mean_bp',
      hour: tick / 2160,
      value: tick > 103_000 ? 35 : 80 + (tick % 5),
    }));
    const stay = openStay({ hours: [], onBandChange: false }, { experts: fingerprint });
    await stay.trickle({ observations: observations.slice(0, 1) }, { discharged: false, profile: { age: 60 } });
    await stay.burst({ observations }, { deliberate: true });
    const file = await asFile([{ observations }], 'latest');
    expect(file.observations).toHaveLength(248);
    expect(stay.course()).toMatchObject({ risk: fingerprint(file), critical: [{ variable: 'mean_bp', value: 35 }] });
  });

  it('shows a critical value though the experts and the panel fail, and calls the panel later', async () => {
    let isDown = true;
    const failing = () => {
      if (isDown) throw new Error('down');
      return 0.5;
    };
    const stay = openStay({}, { experts: failing, panel: failing });
    await stay.trickle(value('potassium', 1, 9));
    expect(stay.course()).toMatchObject({ urgency: 'now', risk: undefined, deliberations: [] });
    isDown = false;
    await stay.trickle(lactate(2));
    expect([stay.sittings(), stay.course().risk]).toEqual([['critical 2'], 0.5]);
  });

  it('calls a panel that was not ready again, though the message that it gave way to was the last', async () => {
    const panel = jest.fn().mockImplementationOnce(() => {
      throw new Error('not ready');
    });
    const stay = openStay({}, { panel });
    await stay.burst(value('potassium', 1, 9), { discharged: true });
    expect(stay.sittings()).toEqual(['critical 1']);
  });
});

describe('the panel sits', () => {
  it('for a change of band that lasts, and not for a blip', async () => {
    const stay = openStay(UNALARMED, AT_THE_BEDSIDE);
    await stay.trickle(lactate(1), lactate(5), lactate(6, 4), lactate(7), lactate(8, 4), lactate(9, 2));
    expect(stay.sittings()).toEqual([]);
    await stay.trickle(lactate(10, 4), lactate(11, 4), lactate(20, 4));
    expect(stay.sittings()).toEqual(['band 10']);
  });

  it('at once for a critical value, once while it flickers, and again after it has long been gone', async () => {
    const stay = openStay({ hours: [] }, AT_THE_BEDSIDE);
    const potassium = (levels) =>
      Object.entries(levels).map(([hour, level]) => value('potassium', Number(hour), level));
    await stay.trickle(
      ...potassium({ 1: 4 }),
      { deliberate: true },
      ...potassium({ 2: 7, 3: 5, 4: 7, 5: 5, 6: 7, 7: 4, 14: 4, 15: 7 }),
    );
    expect(stay.sittings()).toEqual(['request 1', 'critical 2', 'critical 15']);
    expect(stay.submitted.at(-1)!.previous).toEqual({
      hour: 2,
      critical: [{ variable: 'potassium', value: 7 }],
      support: [],
    });
  });

  it('for new support, and not for a change of dose or of bed', async () => {
    const stay = openStay({}, AT_THE_BEDSIDE);
    await stay.trickle(
      { ...lactate(1), profile: { ward: 'MICU' } },
      value('norepinephrine', 2, 0.1),
      value('norepinephrine', 3, 0.2),
    );
    await stay.trickle(
      ...['4', '7', '4'].map((bed) => ({ profile: { ward: 'MICU', bed } })),
      value('renal_replacement', 3.5, 1),
    );
    expect([stay.sittings(), stay.course().bed]).toEqual([['support 2', 'support 3.5'], '4']);
  });

  it('as soon as the feed speaks again, where its day has passed in silence', async () => {
    const stay = openStay({}, AT_THE_BEDSIDE);
    await stay.trickle(lactate(1), lactate(48), lactate(80), lactate(90), lactate(97));
    expect(stay.sittings()).toEqual(['hour 24', 'hour 48', 'hour 80', 'hour 96']);
  });

  it('for no reason that is turned off', async () => {
    const stay = openStay({
      everyHours: 0,
      onCritical: false,
      onSupport: false,
      onBandChange: false,
      onRequest: false,
    });
    await stay.trickle(lactate(1), lactate(50, 9), value('dopamine', 60, 5), lactate(99, 9), { deliberate: true });
    expect(stay.sittings()).toEqual(['hour 24', 'hour 48']);
  });
});

describe('a correction', () => {
  it('revises a deliberation, and a repeat changes nothing', async () => {
    const stay = openStay({ onBandChange: false, ...UNALARMED }, AT_THE_BEDSIDE);
    await stay.trickle(
      lactate(20, 9),
      lactate(25),
      lactate(20, 0.9, { status: 'corrected' }),
      lactate(20, 9),
      lactate(26),
    );
    expect(stay.sittings()).toEqual(['hour 24', 'revision 24']);
    expect(lastValues(stay)).toEqual(['20=0.9']);
    expect(stay.state().record.fragments).toBe(4);
  });

  it('to 2, 9 and then 2 leaves 2', async () => {
    const stay = openStay();
    await stay.trickle(lactate(1), ...[2, 9, 2, 2].map((level) => lactate(1, level, { status: 'corrected' })));
    expect([lastValues(stay), stay.course().risk, stay.state().record.fragments]).toEqual([['1=2'], 0.2, 4]);
  });

  it('of a value nine days ahead leaves no trace', async () => {
    const stay = openStay();
    await stay.trickle(lactate(1), lactate(217, 9));
    expect(stay.course()).toMatchObject({
      hour: 1,
      warnings: expect.arrayContaining([expect.stringMatching(/hour 217/)]),
    });
    await stay.trickle(lactate(217, 9, { status: 'cancelled' }), lactate(2), lactate(3));
    expect([stay.sittings(), stay.course().trajectory.map(({ hour }) => hour)]).toEqual([[], [1, 2, 3]]);
  });

  it('of a value three days ahead sets the clock back', async () => {
    const stay = openStay();
    await stay.trickle(lactate(1), lactate(73, 9));
    const before = stay.sittings().length;
    await stay.trickle(lactate(73, 9, { status: 'cancelled' }), lactate(2), lactate(3), lactate(24));
    expect(stay.sittings().slice(before)).toEqual(['revision 1', 'hour 24']);
  });

  it('that cancels the only value withdraws the risk and the result', async () => {
    const stay = openStay();
    await stay.trickle({ ...lactate(1, 2), deliberate: true }, lactate(1, 2, { status: 'cancelled' }));
    expect(stay.course()).toMatchObject({ risk: undefined, trajectory: [] });
    expect(stay.withdrawn).toEqual(['1']);
  });
});

describe('with HL7', () => {
  const pid = 'PID|1||p';
  const adt = (event, hour, visit) => hl7Message(`ADT^${event}`, hl7Time(hour * 60), pid, visit);
  const result = (hour) =>
    hl7Message(
      'ORU^R01',
      hl7Time(hour * 60),
      pid,
      pv1('17'),
      `OBX|1|NM|2518-9^^LN||0.5||||||F|||${hl7Time(hour * 60)}`,
    );

  it('holds values until the admission comes', async () => {
    const stay = openStay();
    const unadmitted = (hour) => result(hour).replace(/PV1.*/, `PV1|1|I|MICU${'|'.repeat(16)}17`);
    await stay.trickle(unadmitted(3), unadmitted(30));
    expect(stay.sittings()).toEqual([]);
    await stay.trickle(adt('A01', 0, pv1('17')));
    expect([stay.sittings(), lastValues(stay)]).toEqual([['hour 24'], ['3=0.5']]);
  });

  it('starts the hours again at a transfer into the ICU, and stops at a cancellation', async () => {
    const stay = openStay();
    await stay.trickle(
      adt('A01', 0, pv1('17', '4W')),
      result(3),
      result(30),
      adt('A02', 40, pv1('17', 'MICU', '4W')),
      result(41),
      result(65),
    );
    expect([stay.sittings(), lastValues(stay)]).toEqual([['hour 24', 'hour 24'], ['1=0.5']]);
    await stay.trickle(adt('A11', 66, pv1('17')), result(90));
    expect([stay.sittings().length, stay.withdrawn.at(-1)]).toEqual([2, '2']);
  });

  it('refuses times that cannot be compared', async () => {
    const stay = openStay();
    await stay.trickle(result(1));
    await expect(stay.trickle(result(2).replaceAll('+0530', ''))).rejects.toThrow('input.timezone');
  });
});

it('ends on the case of the file, whatever the order, the repeats and the timing', async () => {
  const flags = [fc.boolean(), fc.boolean(), fc.boolean()] as const;
  const property = fc.asyncProperty(
    stays(10),
    ...flags,
    fc.infiniteStream(fc.nat()),
    async (written, asHl7, inBursts, isContinued, random) => {
      const whole = await readOne(hl7Messages(written).join(''));
      const discharge = hl7Message('ADT^A03', hl7Time(4000), 'PID|1||p17', pv1('17'));
      const messages = asHl7 ? [...hl7Messages(written), discharge] : caseToFragments(whole).map(({ body }) => body);
      const shuffled = [...messages, ...messages.slice(0, 5)]
        .map((message) => [random.next().value, message])
        .sort((a, b) => a[0] - b[0]);
      const stay = openStay({}, { continues: ({ size }) => isContinued && size.fragments >= 4 });
      await stay[inBursts ? 'burst' : 'trickle'](...shuffled.map(([, message]) => message));
      const { profile, observations } = stay.submitted.at(-1)!;
      expect({ profile, observations }).toEqual({ profile: whole.profile, observations: whole.observations });
      expect(stay.divergences()).toEqual([]);
    },
  );
  await fc.assert(property, { numRuns: 30, seed: 1 });
});
