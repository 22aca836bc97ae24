import { GatewayClient } from '#gateway';
import type { Settings } from '#platform';
import type { Destination } from './destination';

export function gatewayDestination(settings: Settings): Destination {
  const client = new GatewayClient(settings);
  return {
    name: `the gateway at ${client.url}`,
    log: client,
    async sendCase(stay) {
      const [accepted] = await client.submitCases(JSON.stringify(stay));
      const { deliberationId } = accepted!;
      return { deliberationId, result: () => client.result(deliberationId) };
    },
    sendOutcome: (outcome) => client.submitOutcomes(JSON.stringify(outcome)),
    sendFragment: (_caseId, body) => client.submitFragment(body),
  };
}
