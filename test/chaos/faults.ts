import { setTimeout as sleep } from 'node:timers/promises';
import { seededRandom } from '#engine';
import { eventually } from '#test/stack';
import { MORTALITY_STAGES } from '#test/stack-compose';
import type { Deployment } from '#test/stack-deployment';
import type { Service } from '#test/stack-service';
import type { KafkaBroker } from '../../infra/stack/kafka';
import type { LocalStack } from '../../infra/stack/local-stack';
import type { Server } from '../../infra/stack/server';

const DOWNTIME_MS = 1000;

export interface Fault {
  readonly name: string;
  strike(): Promise<unknown>;
  mend?(): Promise<unknown>;
}

/**
 * Each server crashes once. In each round the given stages are killed, and a replica joins and later leaves. The
 * order follows from the seed.
 */
export function planFaults(
  stack: LocalStack,
  deployment: Deployment,
  { rounds, victims, seed }: { rounds: number; victims: readonly string[]; seed: string },
): Fault[] {
  const random = seededRandom(seed);
  const replicasOf = (stage: string): Service[] =>
    deployment.services.filter(({ name, isRunning }) => name === stage && isRunning);

  const crash = (name: string, server: Server, signal: NodeJS.Signals): Fault => ({
    name: `${name} stopped with ${signal}, and restarted`,
    strike: () => server.stop(signal),
    mend: () => sleep(DOWNTIME_MS).then(() => server.start()),
  });
  const lose = (broker: KafkaBroker): Fault => ({
    name: `broker ${broker.nodeId} killed with -9, and left down until the others have carried all open work`,
    strike: () => broker.stop('SIGKILL'),
    async mend() {
      const open = `SELECT 1 FROM streams WHERE status = 'running' UNION SELECT 1 FROM outbox`;
      await eventually('the work to end without the broker', async () => (await deployment.sql(open)).length === 0);
      await broker.start();
    },
  });
  const kill = (stage: string): Fault => {
    let killed: Service[] = [];
    return {
      name: `every replica of ${stage} killed with -9, and restarted`,
      strike: () => Promise.all((killed = replicasOf(stage)).map((replica) => replica.stop('SIGKILL'))),
      mend: () => Promise.all(killed.map(() => deployment.launchComposed(stage).listening())),
    };
  };
  const join = (stage: string): Fault => ({
    name: `a replica of ${stage} joined`,
    strike: () => deployment.launchComposed(stage).ready(),
  });
  const leave = (stage: string): Fault => {
    let exited: Promise<number | null>;
    return {
      name: `a replica of ${stage} left with SIGTERM`,
      strike: async () => void (exited = replicasOf(stage)[0]!.stop()),
      async mend() {
        if ((await exited) !== 0) throw new Error(`${stage} left with status ${await exited}`);
      },
    };
  };

  const plan = Array.from({ length: rounds }, (_, round) => {
    // The stage that calls the model most comes first, as it has most to lose.
    const scaled = round === 0 ? 'consultation' : MORTALITY_STAGES[Math.floor(random() * MORTALITY_STAGES.length)]!;
    const shuffled = victims.map((stage) => ({ stage, rank: random() })).sort((a, b) => a.rank - b.rank);
    return [join(scaled), ...shuffled.map(({ stage }) => kill(stage)), leave(scaled)];
  }).flat();
  const crashes = [
    // PostgreSQL's "immediate shutdown": it must recover from its log, as after a crash.
    crash('PostgreSQL', stack.postgres, 'SIGQUIT'),
    crash('Kafka', stack.kafka, 'SIGKILL'),
    crash('Elasticsearch', stack.elasticsearch, 'SIGKILL'),
    ...stack.moreBrokers.map(lose),
  ];
  for (const fault of crashes) plan.splice(1 + Math.floor(random() * plan.length), 0, fault);
  return plan;
}
