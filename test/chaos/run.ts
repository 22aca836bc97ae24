// `npm run chaos [-- --short] [--cluster] [--stays N] [--seed S]`. It crashes servers, so it starts its own.
import { parseArgs } from 'node:util';
import { withThrowawayStack } from '#test/stack-lifetime';
import { FULL, runChaos, SHORT } from './chaos';

const { values } = parseArgs({
  options: {
    short: { type: 'boolean' },
    cluster: { type: 'boolean' },
    stays: { type: 'string' },
    seed: { type: 'string' },
  },
});
const base = values.short ? SHORT : FULL;
const plan = { ...base, stays: Number(values.stays ?? base.stays), seed: values.seed ?? base.seed };
if (!(Number.isInteger(plan.stays) && plan.stays >= SHORT.stays)) {
  console.error(`--stays takes a whole number from ${SHORT.stays} up, so that each fault meets new work.`);
  process.exit(2);
}

withThrowawayStack('chaos', (stack) => runChaos(stack, plan), values.cluster ? 3 : 1);
