import { z } from 'zod';
import { HOUR_MS, type Moment } from '#ehr/pure';
import type { Presence, Summary } from '#engine';
import { bedsideFieldsSchema, validationAt } from '#mortality/rules';
import { clockOf } from './course';
import { triggerSchema, type Point, type Sitting } from './events';
import { aliasesOf } from './record';
import { windowAt, type StayState } from './state';

const RECENT_POINTS = 24;
const URGENCIES = bedsideFieldsSchema.shape.urgency.options;

const riskAtSchema = z.object({ hour: z.number(), risk: z.number() });

export const stayRowSchema = z.object({
  caseId: z.string(),
  stayId: z.uuid().describe('The stream that the stay is in now.'),
  patientId: z.string().optional(),
  state: z.enum(['awaiting admission', 'admitted', 'discharged', 'cancelled']),
  ward: z.string().optional(),
  bed: z.string().optional(),
  hour: z.number().optional().describe('Where the assessed window ends.'),
  risk: z.number().optional().describe("The experts' risk. Show it only where `reliability` is not `insufficient`."),
  riskBand: z.string().optional(),
  ...bedsideFieldsSchema.omit({ sofa: true }).shape,
  validation: z.string().optional().describe('How far the risk at this hour was validated.'),
  concerns: z.array(z.string()).describe('Why the stay should not wait, beside its critical values.'),
  lastMessageAt: z.iso.datetime().optional(),
  measuredAt: z.iso.datetime().optional().describe('The time of `hour`, where the feed states times with a zone.'),
  recentRisks: z.array(riskAtSchema).describe('The last points of the trajectory that rest on enough data.'),
});
export type StayRow = z.infer<typeof stayRowSchema>;

export const stayCourseSchema = stayRowSchema.extend({
  sex: z.enum(['male', 'female']).optional(),
  trajectory: z.array(
    riskAtSchema.extend({
      reliability: bedsideFieldsSchema.shape.reliability.optional(),
      critical: z.array(z.string()).optional(),
      support: z.array(z.string()).optional(),
    }),
  ),
  deliberations: z.array(z.object({ deliberationId: z.string(), hour: z.number(), trigger: triggerSchema })),
  observations: z
    .array(z.object({ variable: z.string(), hour: z.number(), value: z.number(), source: z.string().optional() }))
    .readonly()
    .describe('Those of the present window.'),
  warnings: z.array(z.string()).readonly(),
});
export type StayCourse = z.infer<typeof stayCourseSchema>;

export type StayResult = Partial<Pick<StayRow, 'reliability' | 'critical' | 'urgency' | 'support' | 'riskBand'>> & {
  readonly fragments: number;
  readonly hour?: number;
  readonly stay: string;
  readonly expertsRisk?: number;
  readonly deliberations: readonly Sitting[];
  readonly warnings: readonly string[];
  readonly continuedFrom?: string;
  readonly continuedIn?: string;
};

const hasRisk = (point: Point): point is Point & { risk: number } => point.risk !== undefined;

export const isOver = ({ header }: Pick<StayState, 'header'>): boolean =>
  header.state === 'discharged' || header.state === 'cancelled';

const timeAt = (admitted: Moment | undefined, hour: number | undefined): Date | undefined =>
  admitted && !admitted.local && hour !== undefined ? new Date(admitted.ms + hour * HOUR_MS) : undefined;

function rowOf({ caseId, header, course, record, pins }: StayState): Omit<StayRow, 'stayId'> {
  const { hour, risk, band, bedside, concerns = [] } = (header.state !== 'cancelled' && course.present) || {};
  const { reliability = 'insufficient', critical = [], urgency = 'routine', support = [] } = bedside ?? {};
  const isPlaced = header.admitted !== undefined || (course.points.length > 0 && course.originMs === undefined);
  return {
    caseId,
    patientId: header.patientId,
    state: header.state ?? (isPlaced ? 'admitted' : 'awaiting admission'),
    ward: header.ward,
    bed: header.bed,
    ...{ hour, risk, riskBand: band, reliability, critical, urgency, support, concerns },
    validation: hour === undefined ? undefined : validationAt(hour, pins.catalogue),
    lastMessageAt: record.lastAt === undefined ? undefined : new Date(record.lastAt).toISOString(),
    measuredAt: timeAt(header.admitted, hour)?.toISOString(),
    recentRisks: course.points
      .slice(-RECENT_POINTS)
      .filter(hasRisk)
      .filter((point) => point.reliability !== 'insufficient')
      .map((point) => ({ hour: point.hour, risk: point.risk })),
  };
}

function warningsOf(state: StayState): string[] {
  const { present, doubtedHour } = state.course;
  const stay = present && windowAt(state, present.hour).case;
  return [
    state.record.joinedTo && `This visit was merged into ${state.record.joinedTo}, which has its values`,
    present?.fault,
    state.deferred && `The panel could not be called, and will be with the next message: ${state.deferred.cause}`,
    doubtedHour !== undefined &&
      `Values at hour ${Math.round(doubtedHour)} lie over a week after the rest, and are held until more come`,
    ...(stay?.warnings ?? []),
  ].filter((warning) => typeof warning === 'string');
}

export function courseOf(state: StayState): Omit<StayCourse, 'stayId'> {
  const { points, sittings, present } = state.course;
  return {
    ...rowOf(state),
    sex: state.header.sex,
    trajectory: points.filter(hasRisk).map(({ band, due, ...point }) => point),
    deliberations: sittings,
    observations: (present && windowAt(state, present.hour).case?.observations) ?? [],
    warnings: warningsOf(state),
  };
}

export function resultOf(state: StayState): StayResult {
  const { state: stay, risk, riskBand, reliability, critical, urgency, support } = rowOf(state);
  const { record, course, continuedFrom, continuedIn } = state;
  return {
    fragments: record.fragments,
    hour: clockOf(course),
    ...{ stay, expertsRisk: risk, riskBand, reliability, critical, urgency, support },
    deliberations: course.sittings,
    warnings: warningsOf(state),
    ...{ continuedFrom, continuedIn },
  };
}

export function summarize(state: StayState): Summary {
  const { risk, reliability, ward } = rowOf(state);
  const counts = `fragments: ${state.record.fragments}, deliberations: ${state.course.sittings.length}`;
  if (state.isClosed) return { headline: `${counts}, continued`, ward };
  return { headline: counts, risk: reliability === 'insufficient' ? undefined : risk, ward };
}

/** Urgent stays are first, and then those of the highest risk. */
export function presenceOf(state: StayState): Presence | undefined {
  if (state.continuedIn) return undefined;
  const fields = rowOf(state);
  const rank = 2 * URGENCIES.indexOf(fields.urgency) + (fields.risk ?? 0);
  const isListed = state.record.fragments > 0 && !isOver(state);
  return { aliases: aliasesOf(state.header), card: isListed ? { rank, fields } : undefined };
}
