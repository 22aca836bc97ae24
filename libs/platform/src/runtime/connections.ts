import type { Health } from '#telemetry';
import type {
  ConnectionDeclaration,
  DeliberatingHost,
  RunningConnection,
  WorkflowRegistration,
} from '../workflows/registration';
import type { WorkflowRegistry } from '../workflows/registry';

export interface RunningConnections {
  /** Each by its name, with where it listens if it does. */
  readonly addresses: ReadonlyMap<string, string | undefined>;
  readonly addProblems: (health: Health) => Health;
  stop(): Promise<void>;
}

/** Each connection once, whether it is set or not. */
export function declaredConnections(workflows: WorkflowRegistry<WorkflowRegistration>): ConnectionDeclaration[] {
  return [...new Set(workflows.all.flatMap(({ connections = [] }) => connections))];
}

/** Starts all of them, or none. */
export async function startConnections(
  host: DeliberatingHost,
  declared: readonly ConnectionDeclaration[],
): Promise<RunningConnections> {
  const running = new Map<string, RunningConnection>();
  let stopping: Promise<unknown> | undefined;
  const stop = async (): Promise<void> => {
    await (stopping ??= Promise.all([...running.values()].map((connection) => connection.stop())));
  };
  try {
    for (const connection of declared) running.set(connection.name, await (await connection.load()).start(host));
  } catch (error) {
    await stop();
    throw error;
  }
  return {
    addresses: new Map([...running].map(([name, { address }]) => [name, address])),
    addProblems(health) {
      const own = [...running].flatMap(([name, it]) => (it.problems?.() ?? []).map((cause) => `${name}: ${cause}`));
      return { ...health, ready: health.ready && own.length === 0, problems: [...health.problems, ...own] };
    },
    stop,
  };
}
