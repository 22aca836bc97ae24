// `npm run test:cluster`: the chart on a real API server, and the upgrade from the last release. Arguments go to jest.
import { runJest, withThrowawayStack } from '#test/stack-lifetime';
import { etcd, kubeApiServer } from '../../infra/stack/programs';

withThrowawayStack('cluster', async () => {
  for (const fetchTool of [etcd, kubeApiServer]) await fetchTool();
  return runJest('cluster', process.argv.slice(2));
});
