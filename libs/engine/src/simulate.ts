import { statusOf, type Status } from './attempts';
import { canonicalJson, digestOf } from './canonical-json';
import { serializeEvent, type SerializedEvent } from './change';
import { openDeliberation } from './deliberation';
import { drive, type Journal } from './drive';
import type { Failure, NewEvent, Opening, Pinned, Pins } from './events';
import { performWith, type OutcomeSource } from './perform';
import type { Port } from './ports';
import type { UsageTotals, Workflow } from './workflow';

export interface Simulation<State, Event extends NewEvent, Input> {
  readonly workflow: Workflow<State, Event, Input>;
  readonly input: Input;
  readonly pinned: Pinned;
  readonly ports?: Readonly<Record<string, Port>>;
  /** In place of the ports. Where it gives no outcome, the simulation stops short. */
  readonly outcomes?: OutcomeSource;
}

export interface SimulationResult<State> {
  readonly id: string;
  readonly state: State;
  readonly status: Status;
  readonly failure?: Failure;
  readonly usage: UsageTotals;
  readonly events: readonly SerializedEvent[];
}

const SIMULATION_ID = '00000000-0000-4000-8000-000000000000';
const pinnedForms = new WeakMap<Pinned, { pinned: Pinned; pins: Pins }>();

export function pinsOf(pinned: Pinned): Pins {
  const present = Object.entries(pinned).filter(([, value]) => value !== undefined);
  return Object.fromEntries(present.map(([name, value]) => [name, digestOf(value)]));
}

/** Runs a workflow in memory, through the same driver as the platform, and stores nothing. */
export async function simulate<State, Event extends NewEvent, Input>(
  simulation: Simulation<State, Event, Input>,
): Promise<SimulationResult<State>> {
  const { workflow, input, ports = {} } = simulation;
  const { pinned, pins } = storedForm(simulation.pinned);
  const opening: Opening = {
    workflow: workflow.name,
    version: workflow.version,
    pins,
    subject: workflow.subject(input),
    input,
  };
  const first = serializeEvent({ type: workflow.openingEvent, data: opening }, 1, new Date().toISOString(), null);
  const events = [first];
  const journal: Journal = {
    append: (_before, change) => Promise.resolve(events.push(...change.events) > 0),
    catchUp: (deliberation) => Promise.resolve(deliberation),
  };
  const start = openDeliberation(SIMULATION_ID, workflow as Workflow, first, pinned);
  const outcomes = simulation.outcomes ?? performWith((kind) => ports[kind], new AbortController().signal);
  const end = (await drive(start, { journal, outcomes })) ?? start;
  return {
    id: end.id,
    state: end.state as State,
    status: statusOf(end),
    failure: end.failure,
    usage: end.usage,
    events,
  };
}

function storedForm(pinned: Pinned): { pinned: Pinned; pins: Pins } {
  const form = pinnedForms.get(pinned) ?? { pinned: JSON.parse(canonicalJson(pinned)) as Pinned, pins: pinsOf(pinned) };
  pinnedForms.set(pinned, form);
  return form;
}
