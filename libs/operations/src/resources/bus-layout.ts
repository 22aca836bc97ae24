import { wakeTopic, type Subscription, type TopicSpec } from '#bus';
import { EFFECT_RECORDED, engineEventSchemas } from '#engine';
import type { WorkflowRegistry } from '../workflows/registry';

export const INTAKE = 'intake';
export const CASES = { group: 'intake-cases', topics: ['cases'] } as const satisfies Subscription;
export const OBSERVATIONS = { group: 'intake-observations', topics: ['observations'] } as const satisfies Subscription;
/** Names the workflow of a message on the cases topic. */
export const WORKFLOW_HEADER = 'workflow';
export const DEFAULT_WORKFLOW = 'mortality';
/** The workflow that gathers a running stay's observations. Its steps belong to intake, and need no service of their own. */
const STAY_WORKFLOW = 'stay';

export interface ServiceLayout {
  readonly name: string;
  /** One for each of its stages. The group is named after the stage. */
  readonly stages: readonly Subscription[];
}

/** The services that `serve` can run, from the registry: a new workflow brings its own. */
export function serviceLayouts(workflows: WorkflowRegistry): ServiceLayout[] {
  const stay = workflows.names.includes(STAY_WORKFLOW) ? workflows.current(STAY_WORKFLOW).stages : {};
  const stages = Object.entries(workflows.stages()).map(([stage, types]) => ({
    group: stage,
    topics: [...types, wakeTopic(stage)],
  }));
  return [
    { name: INTAKE, stages: stages.filter(({ group }) => group in stay) },
    ...stages.filter(({ group }) => !(group in stay)).map((stage) => ({ name: stage.group, stages: [stage] })),
  ];
}

/** Intake reads each of its inputs in a group of its own, so that a pause in one holds up no other. */
export function subscriptionsOf({ name, stages }: ServiceLayout): Subscription[] {
  return [...(name === INTAKE ? [CASES, OBSERVATIONS] : []), ...stages];
}

export function topicsOf(workflows: WorkflowRegistry): TopicSpec[] {
  const versions = workflows.names.flatMap((name) => workflows.get(name).versions);
  const own = new Set([
    ...versions.flatMap(({ openingEvent, eventSchemas }) => [openingEvent, ...Object.keys(eventSchemas)]),
    ...Object.keys(engineEventSchemas).filter((type) => type !== EFFECT_RECORDED),
    ...Object.keys(workflows.stages()).map(wakeTopic),
  ]);
  return [
    ...[...CASES.topics, ...OBSERVATIONS.topics].map((name) => ({ name, foreign: true })),
    ...[...own].map((name) => ({ name })),
  ];
}
