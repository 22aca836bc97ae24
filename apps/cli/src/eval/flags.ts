import type { SettingsFlags } from '#platform';
import type { CohortFlags } from '../cohort-options';
import type { Format } from '../common';
import type { InputFlags } from '../input-options';
import type { RecordedFlags } from '../recorded-options';

export interface EvalFlags extends SettingsFlags, CohortFlags, InputFlags, RecordedFlags {
  readonly recorded?: boolean;
  readonly compare?: readonly string[];
  readonly split?: 'fusion' | 'test';
  readonly byHour?: readonly number[];
  readonly thresholds?: readonly number[];
  readonly out?: string;
  readonly seismometer?: string;
  readonly resamples: number;
  readonly seed: number;
  readonly examples?: string;
  readonly exampleLabels?: string;
  readonly shots: number;
  readonly format: Format;
}
