import type { Profile } from '#ehr/pure';
import { withoutUndefined, type Presence } from '#engine';
import type { Prediction } from './events';
import type { MortalityState } from './state';

/** All that scoring a result needs, so that a report on thousands of them folds none. */
export interface ServedFigures extends Pick<Prediction, 'risk' | 'asOfHour' | 'bundle' | 'reliability' | 'sofa'> {
  /** Absent for a stay's first window. */
  readonly atHour?: number;
  readonly profile: Pick<Profile, 'age' | 'sex' | 'careUnit' | 'admittedAt' | 'ward'>;
}

export function servedFiguresOf({ prediction, case: stay }: MortalityState): ServedFigures | undefined {
  if (!prediction) return undefined;
  const { risk, asOfHour, bundle, reliability, sofa } = prediction;
  const { age, sex, careUnit, admittedAt, ward } = stay.profile;
  const profile = withoutUndefined({ age, sex, careUnit, admittedAt, ward });
  return withoutUndefined({ risk, asOfHour, bundle, reliability, sofa, atHour: stay.atHour, profile });
}

export function presenceOf(state: MortalityState): Presence | undefined {
  const fields = servedFiguresOf(state);
  return fields && { card: { fields } };
}
