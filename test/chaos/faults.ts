import { setTimeout as sleep } from 'node:timers/promises';
import { seededRandom } from '#engine';
import { eventually } from '#test/stack';
import type { KafkaBroker } from '../../infra/stack/kafka';
import type { LocalStack } from '../../infra/stack/local-stack';
import type { Server } from '../../infra/stack/server';
import { PATIENCE_SECONDS, type Replica, type Site } from './site';

const DOWNTIME_MS = 1000;

export interface Fault {
  readonly name: string;
  /** What it strikes. That has one fault at a time, while other faults may overlap. */
  readonly target: object;
  /** No further fault strikes until it is mended. */
  readonly holdsOthers?: boolean;
  strike(): unknown;
  mend(): Promise<unknown>;
}

type Makers = ReturnType<typeof faultMakers>;
export type FaultCounts = Readonly<Record<keyof Makers, number>>;

function crash(name: string, server: Server, signal: NodeJS.Signals): Fault {
  return {
    name: `${name} stopped with ${signal}`,
    target: server,
    holdsOthers: true,
    strike: () => server.stop(signal),
    mend: () => sleep(DOWNTIME_MS).then(() => server.start()),
  };
}

/** Each kind of fault, given how many of its kind have come before. */
function faultMakers(stack: LocalStack, { replicas, links, receiver }: Site, random: () => number) {
  const inTurn = <Item>(items: readonly Item[], count: number): Item => items[count % items.length]!;
  /** The first of a kind outlasts the peers' patience, and so do about half of the others. */
  const passing = (count: number, name: string, target: object, begin: () => unknown, end: () => unknown): Fault => {
    const seconds = Math.ceil(PATIENCE_SECONDS * (count === 0 ? 1.5 : 2.5 * random()));
    return { name: `${name} for ${seconds} s`, target, strike: begin, mend: () => sleep(1000 * seconds).then(end) };
  };
  return {
    kill(count: number): Fault {
      const replica = inTurn(replicas.toReversed(), count);
      return {
        name: `${replica.name} killed with -9`,
        target: replica,
        strike: () => replica.service.stop('SIGKILL'),
        mend: () => replica.start('listening'),
      };
    },
    suspend(count: number): Fault {
      const replica = inTurn(replicas, count + 1);
      const send = (signal: NodeJS.Signals) => () => replica.service.signal(signal);
      return passing(count, `${replica.name} suspended`, replica, send('SIGSTOP'), send('SIGCONT'));
    },
    freezeDatabaseLink(count: number): Fault {
      const replica = inTurn(replicas, count);
      const { freeze, thaw } = replica.link;
      return passing(count, `the link from ${replica.name} to PostgreSQL frozen`, replica, freeze, thaw);
    },
    freezeOtherLink(count: number): Fault {
      const [peer, link] = inTurn(Object.entries(links), count + 1);
      return passing(count, `the link to ${peer} frozen`, link, link.freeze, link.thaw);
    },
    failReceiver(count: number): Fault {
      const answer = (status: number) => () => (receiver.usualStatus = status);
      return passing(count, "the webhook's receiver answering 503", receiver, answer(503), answer(204));
    },
    suspendKafka(count: number): Fault {
      const send = (signal: NodeJS.Signals) => () => stack.kafka.signal(signal);
      return passing(count, 'Kafka suspended', stack.kafka, send('SIGSTOP'), send('SIGCONT'));
    },
    // PostgreSQL's "immediate shutdown": it must recover from its log, as after a crash.
    crashPostgres: () => crash('PostgreSQL', stack.postgres, 'SIGQUIT'),
    crashKafka: () => crash('Kafka', stack.kafka, 'SIGKILL'),
    crashSearch: () => crash('Elasticsearch', stack.elasticsearch, 'SIGKILL'),
  };
}

function loseBroker(broker: KafkaBroker, { deployment }: Site): Fault {
  return {
    name: `broker ${broker.nodeId} killed with -9, and left down until the others have carried all open work`,
    target: broker,
    holdsOthers: true,
    strike: () => broker.stop('SIGKILL'),
    async mend() {
      const open = `SELECT 1 FROM streams WHERE status = 'running' UNION SELECT 1 FROM outbox`;
      await eventually('the work to end without the broker', async () => (await deployment.sql(open)).length === 0);
      await broker.start();
    },
  };
}

function changeBundle(replica: Replica, site: Site): Fault {
  let exited: Promise<number | null>;
  return {
    name: `${replica.name} replaced by one with the new bundle`,
    target: replica,
    strike: () => void (exited = site.changeBundleOf(replica)),
    async mend() {
      if ((await exited) !== 0) throw new Error(`${replica.name} left with status ${await exited}`);
    },
  };
}

/** The order follows from the seed. The bundle is changed in the middle, a replica at a time. */
export function planFaults(stack: LocalStack, site: Site, counts: FaultCounts, seed: string): Fault[] {
  const random = seededRandom(seed);
  const planned = Object.entries(faultMakers(stack, site, random)).flatMap(([kind, make]) =>
    Array.from({ length: counts[kind as keyof Makers] }, (_, count) => make(count)),
  );
  const shuffled = [...planned, ...stack.moreBrokers.map((broker) => loseBroker(broker, site))]
    .map((fault) => ({ fault, rank: random() }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ fault }) => fault);
  return shuffled.toSpliced(shuffled.length >> 1, 0, ...site.replicas.map((replica) => changeBundle(replica, site)));
}
