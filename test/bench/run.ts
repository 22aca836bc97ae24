// `npm run bench [-- ROW...] [--repeats N] [--stays N] [--against COMMIT] [--quick]`. It starts its own servers, unless the TEST_ variables name some.
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { hasDatasets } from '#test/datasets';
import { withThrowawayStack } from '#test/stack-lifetime';
import { attributions } from './attributions';
import { cards } from './cards';
import { embedded } from './embedded';
import { engines } from './engines';
import { formatFigure, type Row } from './figures';
import { longStay } from './long-stay';
import { mllp } from './mllp';
import { latency, replicas, slots } from './model-bound';
import { openStays } from './open-stays';
import { scale } from './scale';

const ROWS: Record<string, Row> = {
  embedded,
  attributions,
  cards,
  slots,
  engines,
  latency,
  replicas,
  mllp,
  scale,
  stay: longStay,
  ward: openStays,
};
const WITHOUT_SERVERS = ['embedded', 'slots', 'attributions', 'cards'];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    repeats: { type: 'string' },
    quick: { type: 'boolean' },
    stays: { type: 'string' },
    against: { type: 'string' },
  },
});
const chosen = positionals.length > 0 ? positionals : Object.keys(ROWS);
const stays = values.stays === undefined ? undefined : Number(values.stays);
const plan = {
  stays,
  against: values.against,
  quick: values.quick ?? false,
  repeats: Number(values.repeats ?? (values.quick ? 1 : 4)),
};
if (chosen.some((name) => !Object.hasOwn(ROWS, name)) || !(plan.repeats >= 1) || !((stays ?? 1) >= 1)) {
  console.error(
    `usage: npm run bench -- [${Object.keys(ROWS).join('] [')}] [--repeats N] [--stays N] [--against COMMIT] [--quick]`,
  );
  process.exit(2);
}

async function measure(): Promise<boolean> {
  const data = hasDatasets ? 'PhysioNet 2012 stays' : 'synthetic stays, as no data sets were found';
  console.log(`${cpus().length} x ${cpus()[0]?.model}, Node ${process.version}, ${data}. Median (least to most).`);
  for (const name of chosen) {
    console.log(`\n${name}`);
    for (const figure of await ROWS[name]!(plan)) console.log(`  ${formatFigure(figure)}`);
  }
  return true;
}

if (process.env.TEST_DATABASE_URL || chosen.every((name) => WITHOUT_SERVERS.includes(name)))
  void measure().then(() => process.exit());
else withThrowawayStack('bench', measure);
