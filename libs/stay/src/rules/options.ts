import { z } from 'zod';
import { WINDOW_HOURS } from '#ehr/pure';

export const optionsSchema = z.strictObject({
  hours: z
    .array(z.number().positive())
    .default([24, WINDOW_HOURS])
    .describe('A stay is deliberated when its record reaches each of these hours.'),
  everyHours: z.number().min(0).default(24).describe('And then this often after the last of them. 0 means never.'),
  untilHour: z.number().positive().optional().describe('The last hour that is assessed. Later values are only kept.'),
  onBandChange: z
    .boolean()
    .default(true)
    .describe("Also deliberate when the experts' risk has crossed into another band."),
  bandLastsHours: z.number().min(0).optional().describe('How long the risk must stay out of its band. Default: 2.'),
  leastIntervalHours: z
    .number()
    .min(0)
    .default(4)
    .describe('Hours of the stay between a deliberation and one that a change of band calls for.'),
  onCritical: z.boolean().optional().describe('Deliberate at once on a new critical value. Default: true.'),
  onSupport: z.boolean().optional().describe('Deliberate at once on new organ support. Default: true.'),
  rearmHours: z
    .number()
    .min(0)
    .default(6)
    .describe('A critical value or a support that comes back within this long is not new.'),
  onRequest: z.boolean().default(true).describe('Heed a fragment that asks for a deliberation.'),
  quietSeconds: z
    .number()
    .min(0)
    .max(20)
    .default(2)
    .describe('The pause in the feed that a discharge or a revision waits for, for up to 30 times as long.'),
});
export type StayOptions = z.infer<typeof optionsSchema>;
export type StaySettings = Required<Omit<StayOptions, 'untilHour'>> & Pick<StayOptions, 'untilHour'>;

/** A stay that is followed for its first window alone has the first release's reasons, unless others are asked for. */
export function settingsOf(options: StayOptions): StaySettings {
  const isRolling = (options.untilHour ?? Infinity) > WINDOW_HOURS;
  const { onCritical = isRolling, onSupport = isRolling, bandLastsHours = isRolling ? 2 : 0 } = options;
  return { ...options, onCritical, onSupport, bandLastsHours };
}
