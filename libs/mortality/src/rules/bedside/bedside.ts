import { z } from 'zod';
import type { Catalogue } from '#ehr/pure';
import type { BundleSummary } from '#experts/pure';
import { rounded } from '../numbers';
import { breachesOf, breachSchema } from './critical';
import type { Limits } from './limits';
import { presentHour, readingAt, readingsOf, type Readings, type WindowedCase } from './readings';
import { doubtSchema, doubtsOf, reliabilityOf, reliabilitySchema } from './reliability';
import { gasStands, overFio2, sofaAt, sofaSchema, drugPoints } from './sofa';
import { DIALYSIS, isOn, isVentilated, supportAt, supportSchema, type Support } from './support';
import { urineRates } from './urine';

/** What stands beside the risk. It comes from rules and the chart, and no model has a part in it. */
export const bedsideSchema = z.object({
  critical: z.array(breachSchema),
  unconfirmed: z.array(breachSchema),
  /** Organ failure that passes no critical limit, but should not wait for the next round. */
  concerns: z.array(z.string()),
  supports: z.array(supportSchema),
  sedated: z.boolean(),
  treatmentLimited: z.boolean(),
  sofa: sofaSchema,
  doubts: z.array(doubtSchema),
});
export type Bedside = z.infer<typeof bedsideSchema>;

/** The same as a result gives it. */
export const bedsideFieldsSchema = z.object({
  reliability: reliabilitySchema,
  critical: z.array(z.object({ variable: z.string(), value: z.number(), hour: z.number() })),
  urgency: z.enum(['routine', 'soon', 'now']),
  support: z.array(z.string()),
  sofa: sofaSchema,
});
export type BedsideFields = z.infer<typeof bedsideFieldsSchema>;

export interface BedsidePins {
  readonly catalogue: Catalogue;
  readonly bundle: BundleSummary;
  readonly settings: { readonly critical: Limits; readonly staleHours: number; readonly variables: readonly string[] };
}

// Severe coma by the Glasgow scale, severe ARDS by the Berlin definition, and anuria by KDIGO 2012. That each makes a
// patient's urgency `soon` is model-chosen and unreviewed.
const COMA_GCS = 8;
const SEVERE_PF_RATIO = 100;
const ANURIA_HOURS = 12;

function concernsOf(
  { profile }: WindowedCase,
  readings: Readings,
  supports: readonly Support[],
  hour: number,
  within: number,
): string[] {
  const gcs = readingAt(readings.get('gcs_total'), hour, within);
  const gas = readingAt(overFio2(readings.get('pao2'), readings), hour, Infinity);
  const ratio = gas && (hour - gas.hour <= within || gasStands(readings, gas.hour, hour - within)) && gas;
  const volumes = readings.get('urine_output');
  const urine = readingAt(volumes, hour, within) && urineRates(volumes!)(ANURIA_HOURS);
  const dialysed = profile.chronicDialysis || isOn(readings, DIALYSIS, hour);
  const at = (reading: { hour: number }): string => `at hour ${rounded(reading.hour, 1)}`;
  return [
    drugPoints(supports) >= 3 && 'The blood pressure depends on vasopressors.',
    ratio && ratio.value <= SEVERE_PF_RATIO && `Severe hypoxaemia: PaO2/FiO2 ${rounded(ratio.value, 0)} ${at(ratio)}.`,
    gcs &&
      gcs.value <= COMA_GCS &&
      !isVentilated(readings, hour) &&
      `Glasgow Coma Scale ${gcs.value} ${at(gcs)}, with no ventilation charted: check the airway.`,
    urine &&
      urine.rate === 0 &&
      urine.hours >= ANURIA_HOURS &&
      !dialysed &&
      `No urine for at least ${ANURIA_HOURS} hours.`,
  ].filter((concern) => typeof concern === 'string');
}

/** Reads a window in one pass over its values, so a live stay can afford it for every message. */
export function readBedside(
  stay: WindowedCase,
  { catalogue, bundle, settings }: BedsidePins,
  readings: Readings = readingsOf(stay.observations, catalogue),
): Bedside {
  const hour = presentHour(stay);
  const supports = supportAt(readings, hour);
  return {
    ...breachesOf({ readings, catalogue, limits: settings.critical, freshFrom: hour - settings.staleHours }),
    concerns: concernsOf(stay, readings, supports, hour, settings.staleHours),
    supports,
    sedated: isOn(readings, 'sedation', hour),
    treatmentLimited: isOn(readings, 'treatment_limit', hour),
    sofa: sofaAt(readings, hour),
    doubts: doubtsOf({ stay, readings, supports, catalogue, bundle, variables: settings.variables }),
  };
}

export function bedsideFields({ critical, unconfirmed, concerns, supports, sofa, doubts }: Bedside): BedsideFields {
  return {
    reliability: reliabilityOf(doubts),
    critical: critical.map(({ variable, value, hour }) => ({ variable, value, hour })),
    urgency: critical.length > 0 ? 'now' : unconfirmed.length + concerns.length > 0 ? 'soon' : 'routine',
    support: supports.map(({ variable }) => variable),
    sofa,
  };
}
