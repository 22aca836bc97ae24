import type { ClinicalCase } from '#ehr/pure';
import type { EffectStep, Step, Workflow } from '#engine';
import { bandOf, type BundleSummary, type ExpertsRequest, type ExpertsResult } from '#experts/pure';
import {
  type DeliberateRequest,
  type Snapshot,
  type StayEvent,
  stayEventSchemas,
  type StayInput,
  stayInputSchema,
  type StayOptions,
  type Task,
  type WaitRequest,
} from './stay-events';
import { plan } from './stay-plan';
import { evolve, StayRecord, type StayState } from './stay-state';

const stage = 'intake';

/** A running stay: it gathers fragments, and decides when the panel should sit. */
export const stayWorkflow: Workflow<StayState, StayEvent, StayInput> = {
  name: 'stay',
  version: 1,
  stages: { [stage]: ['stay.fragment.received'] },
  openingEvent: 'stay.opened',
  inputSchema: stayInputSchema,
  eventSchemas: stayEventSchemas,
  externalEvents: ['stay.fragment.received'],
  subject: (input) => input,
  start: (input, pinned) => ({
    input,
    options: pinned.settings as StayOptions,
    bundle: pinned.bundle as BundleSummary,
    fragments: [],
    tasksDone: 0,
    pause: { fragments: 0, count: 0 },
    deliberations: [],
  }),
  evolve,
  next(state) {
    const number = state.tasksDone + 1;
    if (state.task) return [stepFor(state.task, `${state.task.kind}/${number}`, state)];
    const task = plan(state);
    return task ? [{ key: `plan/${number}`, stage, decide: () => [{ type: 'stay.task.planned', data: task }] }] : [];
  },
  summarize: ({ fragments, deliberations, assessed }) => ({
    headline: `fragments: ${fragments.length}, deliberations: ${deliberations.length}`,
    risk: assessed?.risk,
  }),
};

function stepFor(task: Task, key: string, state: StayState): Step<StayEvent> {
  if (task.kind === 'wait') {
    const wait: EffectStep<StayEvent, WaitRequest> = {
      key,
      stage,
      request: { kind: 'stay.wait', until: task.until, seconds: state.options.quietSeconds },
      decide: () => [{ type: 'stay.paused', data: { fragments: task.fragments } }],
    };
    return wait;
  }
  let record: StayRecord | undefined;
  const planned = (): StayRecord => (record ??= new StayRecord(state, task.fragments));
  // A task is planned only for an hour that has a case.
  const plannedCase = (): ClinicalCase => planned().until(task.hour).case as ClinicalCase;
  const snapshot = (): Snapshot => planned().snapshot(task.hour) as Snapshot;

  if (task.kind === 'assess') {
    const assess: EffectStep<StayEvent, ExpertsRequest, ExpertsResult> = {
      key,
      stage,
      get request(): ExpertsRequest {
        const {
          profile: { admittedAt, ...profile },
          observations,
        } = plannedCase();
        return { kind: 'experts', models: state.bundle.expertsId, attachment: { profile, observations } };
      },
      decide: ({ risk }) => [
        { type: 'stay.assessed', data: { ...snapshot(), risk, band: bandOf(state.bundle, risk).name } },
      ],
    };
    return assess;
  }
  const deliberate: EffectStep<StayEvent, DeliberateRequest, { deliberationId: string }> = {
    key,
    stage,
    get request(): DeliberateRequest {
      return { kind: 'stay.deliberate', attachment: plannedCase() };
    },
    decide: ({ deliberationId }) => [
      { type: 'stay.deliberated', data: { ...snapshot(), trigger: task.trigger, deliberationId } },
    ],
  };
  return deliberate;
}
