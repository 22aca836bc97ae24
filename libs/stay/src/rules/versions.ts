import type { Draft } from '#ehr/pure';
import type { NewEvent, Workflow } from '#engine';
import * as current from './carry';
import { raisedBy } from './course';
import type { Carried, StayInput } from './events';
import { isOver, resultOf as currentResultOf, type StayResult } from './result';
import type { StayState } from './state';
import * as released from './version-1/carry';
import { resultOf as releasedResultOf } from './version-1/result';
import { StayRecord, type StayState as ReleasedState } from './version-1/state';
import { stayWorkflow as releasedWorkflow } from './version-1/workflow';
import { stayWorkflow } from './workflow';

/** Version 1 kept every fragment and read 48 hours, so it shares no state with version 2, and has a folder. */
export type AnyStay = StayState | ReleasedState;

export const VERSIONS = [releasedWorkflow, stayWorkflow] as Workflow<AnyStay, NewEvent, StayInput>[];

export const resultOf = (state: AnyStay): StayResult =>
  state.version === 1 ? releasedResultOf(state) : currentResultOf(state);

export const carryOf = (from: string, state: AnyStay): Carried =>
  state.version === 1 ? released.carryOf(from, state) : current.carryOf(from, state);

export function hasEnded(state: AnyStay): boolean {
  return (
    state.continuedIn !== undefined || isOver(state.version === 1 ? { header: new StayRecord(state).draft } : state)
  );
}

export function hasNewCriticalValue(before: AnyStay, after: AnyStay): boolean {
  if (before.version === 1 || after.version === 1) return false;
  const { present } = after.course;
  if (!present || present === before.course.present) return false;
  return raisedBy(present, before.course, after.pins.settings).some((name) => name.startsWith('critical/'));
}

export function patientOf(state: AnyStay): Pick<Draft, 'patientId' | 'encounterId' | 'patientIdentifiers'> {
  if (state.version === 1) return { patientId: state.fragments.find(({ draft }) => draft.patientId)?.draft.patientId };
  const { patientId, encounterId, patientIdentifiers } = state.header;
  return { patientId, encounterId, patientIdentifiers };
}
