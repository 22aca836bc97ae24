import { seededRandom } from '#engine';
import { WITHOUT_ENCODER } from '#test/cli';
import { hl7At, message, obr, obx } from '#test/feed-messages';
import { fieldOf, MllpSender } from '#test/mllp';
import { Deployment } from '#test/stack-deployment';
import type { Service } from '#test/stack-service';
import { secondsOf, type Figure, type Row } from './figures';

const CONNECTIONS = 10;
const BEDS_EACH = 10;
/** LOINC codes, with an ordinary value of each. */
const VITAL_SIGNS = { '8867-4': 80, '9279-1': 18, '59408-5': 95, '8480-6': 120, '8462-4': 70, '8478-0': 86 };

const random = seededRandom(1);

/** One minute of a bedside monitor. */
function monitorMessage(bed: string, minute: number, ward: string): string {
  const values = Object.entries(VITAL_SIGNS).map(([code, usual]) =>
    obx(`${code}^^LN`, usual + Math.floor(random() * 4)),
  );
  const sent = { patient: `p-${bed}`, visit: bed, ward, admitted: hl7At(0) };
  return message('ORU^R01', minute / 60, sent, obr(minute / 60), ...values);
}

/** Each connection waits for an answer before its next message, as interface engines do. */
class Feed {
  stored = 0;
  private readonly turns = new Map<MllpSender, number>();

  constructor(private readonly senders: readonly MllpSender[]) {}

  /** Sends for so long, with one message in `icuEvery` for an ICU, and says how many were acknowledged. */
  async run(seconds: number, icuEvery: number): Promise<number> {
    const end = performance.now() + seconds * 1000;
    let count = 0;
    const play = async (sender: MllpSender, line: number): Promise<void> => {
      for (let sent = 0; performance.now() < end || sent < BEDS_EACH; sent++, count++) {
        const turn = this.turns.get(sender) ?? 0;
        const isIcu = (sent + line) % icuEvery === 0;
        const bed = isIcu ? `icu-${line}-${turn % BEDS_EACH}` : `ward-${line}-${sent}`;
        const answer = await sender.send(monitorMessage(bed, Math.floor(turn / BEDS_EACH), isIcu ? 'MICU' : 'K3'));
        if (fieldOf(answer, 'MSA', 1) !== 'AA') throw new Error(`not acknowledged: ${answer}`);
        if (!isIcu) continue;
        this.stored += 1;
        this.turns.set(sender, turn + 1);
      }
    };
    await Promise.all(this.senders.map(play));
    return count;
  }
}

const cpuOf = async (service: Service): Promise<number> =>
  Number(/^process_cpu_seconds_total (\S+)/m.exec(await service.metrics())![1]);

/** `serve mllp` on Kafka and PostgreSQL, while a second process assesses the hundred stays. It runs once. */
export const mllp: Row = async ({ quick }) => {
  const deployment = await Deployment.create(WITHOUT_ENCODER);
  try {
    const services = await Promise.all([
      deployment.start(['mllp'], { CONSILIUM_MLLP_PORT: '0' }),
      deployment.start(['intake']),
    ]);
    const port = services[0].portOf('mllp');
    const feed = new Feed(await Promise.all(Array.from({ length: CONNECTIONS }, () => MllpSender.to(port))));
    const span = quick ? 2 : 10;
    await feed.run(span / 2, 1);

    const figures: Figure[] = [];
    for (const [what, icuEvery] of [
      ['all for the ICU', 1],
      ['a tenth for the ICU', 10],
    ] as const) {
      const before = await Promise.all(services.map(cpuOf));
      let count = 0;
      const seconds = await secondsOf(async () => (count = await feed.run(span, icuEvery)));
      const after = await Promise.all(services.map(cpuOf));
      const cpu = after.map((used, at) => (1000 * (used - before[at]!)) / count);
      figures.push(
        { what: `acknowledged over ten connections, ${what}`, values: [count / seconds], unit: '/s', target: '500' },
        { what: 'CPU a message in mllp', values: [cpu[0]!], unit: 'ms' },
        { what: 'CPU a message in intake meanwhile, without its models', values: [cpu[1]!], unit: 'ms' },
      );
    }
    const [{ n }] = await deployment.sql(`SELECT count(*)::int AS n FROM events WHERE type = 'stay.fragment.received'`);
    if (n !== feed.stored) throw new Error(`${feed.stored} messages were for the ICU, and the log holds ${n}`);
    return figures;
  } finally {
    await deployment.close();
  }
};
