import { readCases } from '#ehr';
import { WINDOW_HOURS, type ClinicalCase, type Observation } from '#ehr/pure';
import { packageFile } from '#platform/package-files';
import type { StayRow } from '#stay/rules';

const STAY_PREFIX = 'demoward-';
export const WARDS = ['Demo North', 'Demo South'];

const BEDS_PER_WARD = 6;
export const BEDS = WARDS.length * BEDS_PER_WARD;
/** The samples chart their vital signs this often. */
const HOURS_PER_MESSAGE = 2;
/** A made-up dose, in µg/kg/min, for each mmHg of mean pressure under the target. */
const TARGET_PRESSURE = 66;
const DOSE_PER_MMHG = 0.03;

interface Occupant {
  readonly caseId: string;
  /** The next message begins here. */
  readonly hour: number;
}

export async function readSamples(): Promise<ClinicalCase[]> {
  const samples: ClinicalCase[] = [];
  for await (const outcome of readCases([packageFile('assets', 'samples')])) {
    if ('case' in outcome) samples.push(outcome.case);
  }
  return samples;
}

/** The sample is played forwards and then backwards, so that a patient worsens and recovers for as long as need be. */
function valuesAt({ observations }: ClinicalCase, hour: number): Observation[] {
  const phase = hour % (2 * WINDOW_HOURS);
  const sampled = phase < WINDOW_HOURS ? phase : 2 * WINDOW_HOURS - 1 - phase;
  const values = observations
    .filter((each) => Math.floor(each.hour) === sampled)
    .map((each) => ({ ...each, hour: hour + (each.hour % 1) }));
  const doses = values
    .filter(({ variable }) => variable === 'mean_bp')
    .map((pressure) => ({
      variable: 'norepinephrine',
      hour: pressure.hour,
      value: Number((Math.max(0, TARGET_PRESSURE - pressure.value) * DOSE_PER_MMHG).toFixed(2)),
    }));
  return [...values, ...doses];
}

/** Two wards of made-up patients. Each message moves one bed on, and the beds take turns. */
export class DemoWard {
  private readonly occupants = new Map<string, Occupant>();
  private sent = 0;

  /** `open` are the stays that an earlier run left in their beds, which go on from where they were. */
  constructor(
    private readonly samples: readonly ClinicalCase[],
    open: readonly StayRow[],
    private readonly discharges: boolean,
  ) {
    for (const { caseId, ward, bed, hour = -1 } of open) {
      if (caseId.startsWith(STAY_PREFIX)) this.occupants.set(`${ward}/${bed}`, { caseId, hour: Math.floor(hour) + 1 });
    }
  }

  nextFragment(): object {
    const isFirstRound = this.sent < BEDS;
    const place = this.sent++ % BEDS;
    const [ward, bed] = [WARDS[Math.floor(place / BEDS_PER_WARD)], String((place % BEDS_PER_WARD) + 1)];
    const sample = this.samples[place % this.samples.length]!;
    const key = `${ward}/${bed}`;
    const { caseId, hour } = this.occupants.get(key) ?? {
      caseId: STAY_PREFIX + crypto.randomUUID().slice(0, 8),
      hour: 0,
    };
    // The first patients come with a history, each of another length.
    const until = hour + HOURS_PER_MESSAGE + (isFirstRound && hour === 0 ? (place * 14) % 66 : 0);
    const discharged = this.discharges && until >= 2 * WINDOW_HOURS + place * HOURS_PER_MESSAGE;
    if (discharged) this.occupants.delete(key);
    else this.occupants.set(key, { caseId, hour: until });
    const observations = Array.from({ length: until - hour }, (_, index) => valuesAt(sample, hour + index)).flat();
    return { caseId, profile: { ...sample.profile, ward, bed }, observations, discharged };
  }
}
