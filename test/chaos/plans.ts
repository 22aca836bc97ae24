import type { FaultCounts } from './faults';
import type { Census } from './patients';
import type { Role } from './site';

export interface ChaosPlan extends Census {
  /** One for each process. Each is also replaced once, by one with another bundle. */
  readonly roles: readonly Role[];
  readonly faults: FaultCounts;
  /** Whether it ends by harming the installation, to see each check fail. */
  readonly provesChecks: boolean;
  readonly seed: string;
}

export const FULL: ChaosPlan = {
  cases: 10_000,
  stays: 400,
  erased: 100,
  roles: ['front', 'front', 'stages', 'stages'],
  faults: {
    kill: 48,
    suspend: 28,
    freezeDatabaseLink: 48,
    freezeOtherLink: 48,
    failReceiver: 16,
    suspendKafka: 5,
    crashPostgres: 6,
    crashKafka: 2,
    crashSearch: 1,
  },
  provesChecks: false,
  seed: '1',
};

export const SHORT: ChaosPlan = {
  cases: 40,
  stays: 8,
  erased: 4,
  roles: ['front', 'stages'],
  faults: {
    kill: 2,
    suspend: 1,
    freezeDatabaseLink: 1,
    freezeOtherLink: 1,
    failReceiver: 1,
    suspendKafka: 0,
    crashPostgres: 1,
    crashKafka: 1,
    crashSearch: 1,
  },
  provesChecks: true,
  seed: '1',
};
