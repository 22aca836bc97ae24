import { DEAD_LETTER_TOPICS, EVENTS_TOPIC, WAKE_TOPIC, type Subscription, type TopicSpec } from '#bus';
import type { WorkflowRegistry } from '../workflows/registry';
import { CHECKPOINTS_TOPIC } from './checkpoint-topic-name';

/** The service that takes input. A workflow's stage of this name runs in it, and needs no service of its own. */
const INTAKE = 'intake';
export const CASES = { group: 'intake-cases', topics: ['cases'] } as const satisfies Subscription;
/** Names the workflow of a message on the cases topic. */
export const WORKFLOW_HEADER = 'workflow';

export interface ServiceLayout {
  readonly name: string;
  /** The topics that producers write. Each has a group of its own, so that a pause in one holds up no other. */
  readonly inputs: readonly Subscription[];
  /** One for each of its stages. The group is named after the stage. */
  readonly stages: readonly Subscription[];
}

/** The services that `serve` can run, from the registry: a new workflow brings its own. */
export function serviceLayouts(workflows: WorkflowRegistry): ServiceLayout[] {
  const own = eventTopicsOf(workflows);
  const stages = Object.entries(workflows.stages()).map(([stage, types]) => ({
    group: stage,
    topics: [...types.filter((type) => own.has(type)), WAKE_TOPIC],
  }));
  return [
    { name: INTAKE, inputs: inputsOf(workflows), stages: stages.filter(({ group }) => group === INTAKE) },
    ...stages
      .filter(({ group }) => group !== INTAKE)
      .map((stage) => ({ name: stage.group, inputs: [], stages: [stage] })),
  ];
}

function inputsOf(workflows: WorkflowRegistry): Subscription[] {
  const declared = workflows.all.flatMap(({ topics = [] }) => topics);
  return [CASES, ...declared.map(({ name }) => ({ group: `${INTAKE}-${name}`, topics: [name] }))];
}

export function subscriptionsOf({ inputs, stages }: ServiceLayout): Subscription[] {
  return [...inputs, ...stages];
}

/** The event types that have a topic of their own. */
export function eventTopicsOf(workflows: WorkflowRegistry): Set<string> {
  return new Set(workflows.all.flatMap(({ eventTopics = [] }) => eventTopics));
}

/** Every topic of an installation. */
export function topicsOf(workflows: WorkflowRegistry): TopicSpec[] {
  const waking = Object.values(workflows.stages()).flat();
  return [
    ...inputsOf(workflows)
      .flatMap(({ topics }) => topics)
      .map((name) => ({ name, foreign: true })),
    ...[...eventTopicsOf(workflows)].map((name) => ({ name, outgoing: !waking.includes(name) })),
    ...workflows.all.flatMap(({ current }) =>
      current ? { name: current.topic, compacted: true, outgoing: true } : [],
    ),
    { name: EVENTS_TOPIC, outgoing: true },
    { name: WAKE_TOPIC },
    { name: CHECKPOINTS_TOPIC, compacted: true, partitions: 1 },
    ...DEAD_LETTER_TOPICS,
  ];
}
