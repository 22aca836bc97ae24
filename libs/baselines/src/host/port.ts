import { canonicalJson, type Port } from '#engine';
import type { DeliberatingHost } from '#platform';
import type { DiseasesRequest, NetworkRequest, NetworkResult, RecallRequest } from '../rules';
import { DiseaseFinder } from './diseases';
import { networks } from './networks';
import { Stores } from './stores';

/** Another processor sums in another order. */
const RISK_TOLERANCE = 1e-4;

function compare(recorded: object, fresh: object): string | undefined {
  if (!('risk' in recorded))
    return canonicalJson(recorded) === canonicalJson(fresh) ? undefined : 'the diseases differ';
  const [was, is] = [(recorded as NetworkResult).risk, (fresh as NetworkResult).risk];
  return Math.abs(was - is) <= RISK_TOLERANCE ? undefined : `risk was recorded as ${was}, and is now ${is}`;
}

export function port(host: DeliberatingHost): Port<NetworkRequest | DiseasesRequest | RecallRequest, object> {
  const [finder, stores] = [new DiseaseFinder(host), new Stores(host)];
  return {
    async perform(request, { pinned }) {
      if (request.kind === 'baseline.recall') return stores.recall(request);
      if (request.kind === 'baseline.diseases') return finder.find(request);
      return (await host.use(networks)).predict(request, pinned.weights as string);
    },
    compare,
  };
}
