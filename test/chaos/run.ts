// `npm run chaos [-- --short] [--cluster] [--cases N] [--seed S]`. It crashes servers, so it starts its own.
import { parseArgs } from 'node:util';
import { withThrowawayStack } from '#test/stack-lifetime';
import { runChaos } from './chaos';
import { FULL, SHORT } from './plans';

const { values } = parseArgs({
  options: {
    short: { type: 'boolean' },
    cluster: { type: 'boolean' },
    cases: { type: 'string' },
    seed: { type: 'string' },
  },
});
const base = values.short ? SHORT : FULL;
const plan = { ...base, cases: Number(values.cases ?? base.cases), seed: values.seed ?? base.seed };
const least = values.short ? SHORT.cases : FULL.cases / 20;
if (!(Number.isInteger(plan.cases) && plan.cases >= least)) {
  console.error(`--cases takes a whole number from ${least} up, so that each fault meets new work.`);
  process.exit(2);
}

withThrowawayStack('chaos', (stack) => runChaos(stack, plan), values.cluster ? 3 : 1);
