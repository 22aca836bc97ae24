import { type ClinicalCase, compareObservations } from '#ehr/pure';
import { seededRandom } from '#engine';

/** Made-up stays in which every fourth patient dies, with a higher lactate and heart rate and a lower pressure. */
export function syntheticCohort(size: number, prefix = 'stay'): { stay: ClinicalCase; died: boolean }[] {
  return Array.from({ length: size }, (_, index) => {
    const random = seededRandom(`${prefix}${index}`);
    const died = index % 4 === 0;
    const severity = Number(died) + 1.2 * random() - 0.6;
    const ventilated = index % 3 === 0;
    const levels = {
      heart_rate: 85 + 25 * severity,
      systolic_bp: 120 - 25 * severity,
      lactate: 2 + 2 * severity,
      creatinine: 0.6 + 2 * random(),
      urine_output: 100 + 200 * random(),
      weight: 60 + 40 * random(),
      ...(!ventilated && { respiratory_rate: 14 + 8 * random() }),
    };
    const observations = [4, 12, 20, 28, 36, 48].flatMap((hour) => [
      ...Object.entries(levels).map(([variable, level]) => ({
        variable,
        hour,
        value: Number((level * (0.9 + 0.2 * random())).toFixed(1)),
      })),
      ...(ventilated ? [{ variable: 'mechanical_ventilation', hour, value: 1 }] : []),
    ]);
    const profile = { age: 40 + Math.floor(45 * random()), sex: random() < 0.5 ? 'male' : 'female' } as const;
    const stay = {
      caseId: `${prefix}-${index}`,
      profile,
      observations: observations.sort(compareObservations),
      warnings: [],
    };
    return { stay, died };
  });
}
