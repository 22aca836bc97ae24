import { z } from 'zod';
import { type ClinicalCase, draftSchema, momentSchema } from '#ehr/pure';
import type { EventOf, Step } from '#engine';
import { bedsideFieldsSchema } from '#mortality/rules';

export const STAGE = 'intake';

export const triggerSchema = z.enum(['hour', 'request', 'band', 'revision', 'discharge', 'critical', 'support']);
export type Trigger = z.infer<typeof triggerSchema>;

/** What to do next. It is fixed before the work starts, since fragments keep arriving. */
const taskSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('wait'), until: z.number() }),
  z.object({ kind: z.literal('assess'), hour: z.number() }),
  z.object({ kind: z.literal('deliberate'), hour: z.number(), trigger: triggerSchema }),
  z.object({ kind: z.literal('withdraw'), deliberationId: z.string() }),
]);
export type Task = z.infer<typeof taskSchema>;

/** The window that ends at `hour`. It has no `risk` where `fault` says why, and no `bedside` where it has no case. */
const assessmentSchema = z.object({
  hour: z.number(),
  risk: z.number().optional(),
  band: z.string().optional(),
  bedside: bedsideFieldsSchema.optional(),
  /** A name for each critical value and each support. */
  alarms: z.array(z.string()),
  /** Why the stay should not wait, where no value is critical. */
  concerns: z.array(z.string()).optional(),
  fault: z.string().optional(),
});
export type Assessment = z.infer<typeof assessmentSchema>;

/** An hour of the stay that has data, at the last of them. `due` says why it is still to be assessed. */
const pointSchema = assessmentSchema.pick({ hour: true, risk: true, band: true }).extend({
  reliability: bedsideFieldsSchema.shape.reliability.optional(),
  critical: z.array(z.string()).optional(),
  support: z.array(z.string()).optional(),
  due: z.enum(['new', 'changed']).optional(),
});
export type Point = z.infer<typeof pointSchema>;

const sittingSchema = z.object({ deliberationId: z.string(), hour: z.number(), trigger: triggerSchema });
export type Sitting = z.infer<typeof sittingSchema>;

const standingSchema = z.object({
  hour: z.number(),
  risk: z.number().optional(),
  critical: z.array(z.object({ variable: z.string(), value: z.number() })),
  support: z.array(z.string()),
});

/** What the panel saw when it last sat. */
const basisSchema = z.object({
  hour: z.number(),
  /** How far the record had got towards `hour`. */
  reached: z.number(),
  digest: z.string(),
  band: z.string().optional(),
  /** How the patient stood then, and what the panel was told of the time before. */
  stood: standingSchema.optional(),
  previous: standingSchema.optional(),
});

/** A monitor's values of one hour of the stay, and the last of them, as text. */
const packedHourSchema = z.object({ hour: z.int(), values: z.string(), last: z.string() });
export type PackedHour = z.infer<typeof packedHourSchema>;

/** All that the feed has said, as far as it can still matter. */
const recordSchema = z.object({
  /** The fragments without their values. Of those that say the same, only the newest is kept. */
  pieces: z.array(draftSchema),
  /** The values as they came, but for those that are packed. */
  batches: z.array(draftSchema.shape.entries),
  /** Their hours count from the origin of the last survey. */
  packed: z.array(packedHourSchema),
  /** The latest fragments, and what each of them restates. */
  seen: z.array(z.object({ digest: z.string(), restates: z.array(z.string()) })),
  /** Whether its times lack a zone. */
  isLocal: z.boolean().optional(),
  /** Hour 0 of a stay that states no admission, once its first value has been let go. */
  assumedOrigin: momentSchema.optional(),
  /** The case whose visit this one was merged into. */
  joinedTo: z.string().optional(),
  fragments: z.number(),
  firstAt: z.number().optional(),
  lastAt: z.number().optional(),
});
export type StayRecord = z.infer<typeof recordSchema>;

/** What has been made of the record. */
const courseSchema = z.object({
  /** What the hours of the points count from, in epoch milliseconds. */
  originMs: z.number().optional(),
  points: z.array(pointSchema),
  /** The values behind earlier points have been let go, so those points stand as they are. */
  settledTo: z.number(),
  /** The hour of a lone value far ahead, which is not believed yet. */
  doubtedHour: z.number().optional(),
  /** The assessment of the last point. */
  present: assessmentSchema.optional(),
  /** Each alarm that is on, or that went off too recently to count as new again. */
  alarms: z.array(z.object({ name: z.string(), offAt: z.number().optional() })),
  /** The reasons that wait for the panel. */
  calls: z.array(triggerSchema),
  sittings: z.array(sittingSchema),
  basis: basisSchema.optional(),
  /** A deliberation of this stay is its case's current result, or will be. */
  hasResult: z.boolean(),
  /** Set hours up to this one need no deliberation. */
  passedTo: z.number(),
  /** The earliest hour that has changed since the last survey. */
  touchedFrom: z.number().optional(),
  /** The hours of `basis` may have changed. */
  isRevised: z.boolean(),
  /** The end of the stay has had its deliberation. */
  isConcluded: z.boolean(),
});
export type Course = z.infer<typeof courseSchema>;

export const stayInputSchema = z.strictObject({
  caseId: z.string().min(1),
  patientId: z.string().optional(),
  encounterId: z.string().optional(),
  /** The stream that this one continues, and what it left. */
  carried: z.object({ from: z.string(), record: recordSchema, course: courseSchema }).optional(),
});
export type StayInput = z.infer<typeof stayInputSchema>;
export type Carried = NonNullable<StayInput['carried']>;

/** The feed writes these, under either version. */
export const feedEventSchemas = {
  'stay.fragment.received': z.object({ draft: draftSchema, digest: z.string(), receivedAt: z.number() }),
  'stay.closed': z.object({ reason: z.enum(['length', 'pins', 'rules']) }),
  'stay.continued': z.object({ stayId: z.string() }),
};

export const externalEventSchemas = {
  ...feedEventSchemas,
  /** The sender has merged this visit into that of another open stay, which takes its values. */
  'stay.joined': z.object({ caseId: z.string() }),
};

export const eventSchemas = {
  ...externalEventSchemas,
  /** How the hours that have data differ from the points, once those are moved to the new origin. */
  'stay.surveyed': z.object({
    originMs: z.number().optional(),
    added: z.array(z.number()),
    gone: z.array(z.number()),
    doubtedHour: z.number().optional(),
  }),
  'stay.task.planned': taskSchema,
  'stay.paused': z.object({ fragments: z.number() }),
  'stay.assessed': assessmentSchema,
  'stay.deliberated': sittingSchema.extend(basisSchema.shape),
  /** The panel had seen these values already, or there were none. */
  'stay.passed': sittingSchema.pick({ hour: true, trigger: true }),
  /** The deliberation could not be opened. The next fragment tries again. */
  'stay.deferred': z.object({ cause: z.string() }),
  'stay.withdrawn': z.object({ deliberationId: z.string() }),
};

export type StayData<Type extends keyof typeof eventSchemas> = z.infer<(typeof eventSchemas)[Type]>;
export type Fragment = StayData<'stay.fragment.received'>;
export type StayEvent = EventOf<typeof eventSchemas>;
export type StayStep = Step<StayEvent>;

export interface WaitRequest {
  readonly kind: 'stay.wait';
  /** Epoch milliseconds. */
  readonly until: number;
  /** The longest that it may take, should the clocks of two replicas differ. */
  readonly seconds: number;
  /** It ends early once the stay has more than these. */
  readonly fragments?: number;
}

export interface DeliberateRequest {
  readonly kind: 'stay.deliberate';
  readonly trigger?: Trigger;
  /** When the last of its fragments came, in epoch milliseconds. */
  readonly acceptedAt?: number;
  readonly attachment: ClinicalCase;
}

export interface WithdrawRequest {
  readonly kind: 'stay.withdraw';
  readonly deliberationId: string;
}
