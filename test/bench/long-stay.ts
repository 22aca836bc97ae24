import type { Platform } from '#platform';
import { startStages } from '#stages';
import { showStay } from '#stay/host/board';
import { WITHOUT_ENCODER } from '#test/cli';
import { openTestPlatform } from '#test/platform';
import { freshDatabase } from '#test/stack';
import { repeated, type Figure, type Row } from './figures';
import { countCpu, messageOf, MINUTES_A_DAY, sendAt, valuesAt, valuesFrom } from './monitor';

/** Four hours, in which a monitored stay goes on in a new stream once. */
const SPAN = 240;
const DAYS = 30;

class Bed {
  minute = 0;
  private stayId?: string;
  private readonly admittedAt = Date.now();

  constructor(
    private readonly platform: Platform,
    readonly caseId: string,
  ) {}

  /** The same values, in one message for each hour. */
  async catchUp(hours: number): Promise<void> {
    for (; this.minute < hours * 60; this.minute += 60) {
      const message = messageOf(this.caseId, valuesFrom(this.minute, 60), this.minute === 0);
      await sendAt(this.platform, this.admittedAt + this.minute * 60_000, message);
    }
  }

  /** With `isCold`, each message finds nothing of its stay in memory, as the first after a restart does. */
  async send(minutes: number, isCold = false): Promise<void> {
    for (const end = this.minute + minutes; this.minute < end; this.minute++) {
      if (isCold && this.stayId) (await this.platform.streams()).forget(this.stayId);
      const message = messageOf(this.caseId, valuesAt(this.minute), this.minute === 0);
      this.stayId = await sendAt(this.platform, this.admittedAt + this.minute * 60_000, message);
    }
  }
}

/** One stay on PostgreSQL with the shipped bundle, a message for each minute. Its last hours take turns with new stays' first. */
export const longStay: Row = async ({ repeats, quick }) => {
  const database = await freshDatabase();
  const platform = await openTestPlatform({}, { ...WITHOUT_ENCODER, CONSILIUM_DATABASE_URL: database.url });
  const stages = await startStages(platform);
  const costOf = async (bed: Bed, isCold: boolean): Promise<number> => {
    const counted = await countCpu(process.pid, database.url);
    await bed.send(SPAN, isCold);
    const { product, database: sessions } = await counted();
    return (product + sessions) / SPAN;
  };

  try {
    const old = new Bed(platform, 'old');
    if (quick) await old.catchUp(DAYS * 24 - 8);
    await old.send(DAYS * MINUTES_A_DAY - old.minute);
    let admissions = 0;
    const figures: Figure[] = [];
    for (const isCold of [false, true]) {
      const pairs = await repeated(repeats, async () => ({
        early: await costOf(new Bed(platform, `new-${admissions++}`), isCold),
        late: await costOf(old, isCold),
      }));
      const what = isCold ? 'CPU for the first message after a restart' : 'CPU for a message';
      figures.push(
        { what: `${what}, hours 0 to 4`, values: pairs.map(({ early }) => early), unit: 'ms' },
        { what: `${what}, after day ${DAYS}`, values: pairs.map(({ late }) => late), unit: 'ms' },
        {
          what: 'the second against the first',
          values: pairs.map((it) => it.late / it.early),
          unit: 'x',
          target: '1.2',
        },
      );
    }
    const { trajectory } = await showStay(platform, old.caseId);
    if (trajectory.length !== old.minute / 60) throw new Error(`${trajectory.length} points in ${old.minute} minutes`);
    return [{ what: 'minutes of the stay, with a point for each hour', values: [old.minute], unit: '' }, ...figures];
  } finally {
    await stages.stop();
    await platform.close();
    await database.drop();
  }
};
