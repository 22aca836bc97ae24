// `npm run test:stack`: the `stack` tests and then the short chaos run, on servers that exist for this run alone.
// With arguments, which go to jest, the chaos run is left out.
import { runJest, withThrowawayStack } from '#test/stack-lifetime';
import { runChaos } from '../chaos/chaos';
import { SHORT } from '../chaos/plans';

const chosen = process.argv.slice(2);

withThrowawayStack(
  'test',
  async (stack) => (await runJest('stack', chosen)) && (chosen.length > 0 || runChaos(stack, SHORT)),
);
