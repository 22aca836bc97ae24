import { settlesWithin, type Listener } from '#bus';
import { messageOf } from '#engine';
import type { EventLog } from '#event-log';
import type { Health } from '#telemetry';

const PING_LIMIT_MS = 3000;

export interface Vitals {
  readonly log: Pick<EventLog, 'ping'>;
  readonly listeners: ReadonlyMap<string, Pick<Listener, 'state'>>;
  readonly relayProblem: string | undefined;
  readonly isStopping: boolean;
}

/** Live: every consumer takes messages. Ready: and nothing that the work needs is out of reach. */
export async function assessHealth({ log, listeners, relayProblem, isStopping }: Vitals): Promise<Health> {
  let database: string | undefined = 'it does not answer';
  const ping = log.ping().then(
    () => (database = undefined),
    (error: unknown) => (database = messageOf(error)),
  );
  await settlesWithin(PING_LIMIT_MS, ping);

  const states = [...listeners].map(([group, listener]) => ({ group, ...listener.state() }));
  const stopped = states.flatMap(({ group, stopped }) => (stopped ? [`${group} is not consuming: ${stopped}`] : []));
  const problems = [
    ...stopped,
    ...states.flatMap(({ group, waiting }) => (waiting ? [`${group} is waiting: ${waiting}`] : [])),
    ...(database ? [`the database is out of reach: ${database}`] : []),
    ...(relayProblem ? [`events cannot be published: ${relayProblem}`] : []),
    ...(isStopping ? ['the service is stopping'] : []),
  ];
  return { live: stopped.length === 0, ready: problems.length === 0, problems };
}
