import { type EffectStep, type StepFailure, withoutUndefined } from '#engine';
import { bandAt, type ExpertsRequest, type ExpertsResult } from '#experts/pure';
import { bedsideFields, breachText, expertsRequest, readBedside } from '#mortality/rules';
import { clockOf, criticalAlarm, pointUntil, supportAlarm, survey } from './course';
import {
  STAGE,
  type Assessment,
  type DeliberateRequest,
  type StayData,
  type StayEvent,
  type StayRecord,
  type StayStep,
  type WaitRequest,
  type WithdrawRequest,
} from './events';
import { plan, type Plan } from './plan';
import { outlineOf, unpacked } from './packing';
import { draftOf } from './record';
import { caseRulesOf, windowAt, type StayState } from './state';
import { contentOf } from './window';

type Planned<Kind> = Extract<NonNullable<StayState['task']>, { kind: Kind }>;
type Effect<Request extends { kind: string }, Result = unknown> = Omit<
  EffectStep<StayEvent, Request, Result>,
  'key' | 'stage'
>;

const deferred = ({ cause }: StepFailure): StayEvent[] => [{ type: 'stay.deferred', data: { cause } }];

function wait(state: StayState, { until, record: { fragments } }: Planned<'wait'>): Effect<WaitRequest> {
  return {
    request: { kind: 'stay.wait', until, seconds: state.pins.settings.quietSeconds, fragments },
    decide: () => [{ type: 'stay.paused', data: { fragments } }],
  };
}

/** Critical values need no model, so they are recorded even where the experts fail. */
function assess(
  state: StayState,
  { hour, record }: Planned<'assess'>,
): Effect<ExpertsRequest, Pick<ExpertsResult, 'risk'>> {
  const { catalogue, bundle, assessing: settings } = state.pins;
  // A task is planned only for an hour that has a case.
  const stay = windowAt(state, hour, record).case!;
  const assessed = (outcome: Pick<Assessment, 'risk' | 'band' | 'fault'>): StayEvent[] => {
    const bedside = readBedside(stay, { catalogue, bundle, settings });
    const alarms = [
      ...bedside.critical.map(({ variable, side }) => criticalAlarm(variable, side)),
      ...bedside.supports.map(({ variable }) => supportAlarm(variable)),
    ];
    const concerns = [
      ...bedside.unconfirmed.map((it) => `Unconfirmed: ${breachText(it, catalogue)}`),
      ...bedside.concerns,
    ];
    return [{ type: 'stay.assessed', data: { hour, ...outcome, bedside: bedsideFields(bedside), alarms, concerns } }];
  };
  return {
    request: { ...expertsRequest(stay, { settings, bundle }), riskOnly: true },
    decide: ({ risk }) => assessed({ risk, band: bandAt(bundle.bands, risk).name }),
    fallback: ({ cause }) => assessed({ fault: cause }),
  };
}

function deliberate(
  state: StayState,
  { hour, trigger, record }: Planned<'deliberate'>,
): Effect<DeliberateRequest, { deliberationId: string }> {
  const { course, pins } = state;
  const stay = windowAt(state, hour, record).case!;
  const digest = contentOf(stay);
  // The same values, or the same hour put right, have the same past.
  const isAgain = course.basis?.digest === digest || course.basis?.hour === hour;
  const previous = isAgain ? course.basis?.previous : course.basis?.stood;
  const reached = Math.min(hour, clockOf(course) ?? hour);
  // An earlier hour's own point may be still to come.
  const point = course.points.findLast((it) => it.hour <= hour)?.due ? undefined : pointUntil(course, hour);
  return {
    request: {
      kind: 'stay.deliberate',
      trigger,
      acceptedAt: record.lastAt,
      attachment: withoutUndefined({ ...stay, previous }),
    },
    decide({ deliberationId }) {
      const { reliability, critical, support } = bedsideFields(
        readBedside(stay, { ...pins, settings: pins.assessing }),
      );
      const risk = reliability === 'insufficient' ? undefined : point?.risk;
      const stood = { hour: reached, risk, critical: critical.map(({ hour, ...value }) => value), support };
      const basis = { hour, reached, digest, band: point?.band, stood, previous };
      return [{ type: 'stay.deliberated', data: { deliberationId, trigger, ...basis } }];
    },
    fallback: deferred,
  };
}

function withdraw({ deliberationId }: Planned<'withdraw'>): Effect<WithdrawRequest> {
  return {
    request: { kind: 'stay.withdraw', deliberationId },
    decide: () => [{ type: 'stay.withdrawn', data: { deliberationId } }],
    fallback: deferred,
  };
}

/** Whatever reads the whole window is done here, once, and never just to see whether anything is due. */
function begin(state: StayState, planned: Plan): StayEvent {
  const { caseId, pins, record, course } = state;
  if (planned.kind === 'survey') {
    const rules = caseRulesOf(pins);
    const surveyOf = (known: StayRecord): StayData<'stay.surveyed'> =>
      survey(course, draftOf(caseId, known, rules, outlineOf(known)), rules, pins.settings.untilHour);
    const found = surveyOf(record);
    // Under a new origin the packed hours end elsewhere.
    const hasMoved = found.originMs !== course.originMs && record.packed.length > 0;
    return { type: 'stay.surveyed', data: hasMoved ? surveyOf(unpacked(record)) : found };
  }
  if (planned.kind === 'assess') {
    const { fault } = windowAt(state, planned.hour);
    if (fault) return { type: 'stay.assessed', data: { hour: planned.hour, alarms: [], fault } };
  }
  if (planned.kind === 'deliberate') {
    const { hour, trigger } = planned;
    const isUnchanged = (at: number): boolean => {
      const stay = windowAt(state, at).case;
      return stay !== undefined && contentOf(stay) === course.basis?.digest;
    };
    if (trigger === 'revision' && course.basis && isUnchanged(course.basis.hour))
      return { type: 'stay.passed', data: { hour: course.basis.hour, trigger } };
    if (!windowAt(state, hour).case) return { type: 'stay.passed', data: { hour, trigger } };
  }
  return { type: 'stay.task.planned', data: planned };
}

function effectOf(state: StayState, task: NonNullable<StayState['task']>): Omit<StayStep, 'key' | 'stage'> {
  switch (task.kind) {
    case 'wait':
      return wait(state, task);
    case 'assess':
      return assess(state, task);
    case 'deliberate':
      return deliberate(state, task);
    case 'withdraw':
      return withdraw(task);
  }
}

export function next(state: StayState): StayStep[] {
  const { task } = state;
  const number = state.tasksDone + 1;
  if (task)
    return [
      task.step.once(() => ({ ...effectOf(state, task), key: `${task.kind}/${number}`, stage: STAGE }) as StayStep),
    ];
  const planned = plan(state);
  return planned ? [{ key: `plan/${number}`, stage: STAGE, decide: () => [begin(state, planned)] }] : [];
}
