import { NotFoundError } from '#engine';
import type { DeliberatingHost } from '#platform';
import { resultOf, type StayCourse, type StayRow } from '../rules';
import { visitAlias } from '../rules/record';
import { courseOf } from '../rules/result';
import { findStreams, knownAs, type Stream } from './open-stays';

const DEFAULT_PAGE_SIZE = 50;

export interface StaysQuery {
  readonly ward?: string;
  /** The only wards that the reader may see. */
  readonly wards?: readonly string[];
  readonly limit?: number;
  readonly cursor?: string;
}

export interface StaysPage {
  readonly rows: readonly StayRow[];
  readonly nextCursor?: string;
}

/** The open stays: urgent ones first, and then by risk. */
export async function listStays(host: DeliberatingHost, query: StaysQuery = {}): Promise<StaysPage> {
  const { ward, wards, limit = DEFAULT_PAGE_SIZE, cursor } = query;
  const { presences } = await host.log();
  const page = await presences.board<Omit<StayRow, 'stayId'>>({
    workflow: 'stay',
    having: { ward },
    wards,
    limit,
    cursor,
  });
  const rows = page.cards.map(({ id, fields }) => ({ ...fields, stayId: id }));
  // For a moment a stay that is being continued has two streams.
  return { rows: [...new Map(rows.map((row) => [row.caseId, row])).values()], nextCursor: page.nextCursor };
}

/** One stay, open or not, with its whole course. */
export async function showStay(host: DeliberatingHost, caseId: string): Promise<StayCourse> {
  const streams = await findStreams(host, [visitAlias(caseId)]);
  const stream = streams.findLast(({ opening }) => opening.subject.caseId === caseId);
  if (!stream) throw new NotFoundError(`no live stay has the case id '${caseId}'`);
  return { ...(stream.state.version === 2 ? courseOf(stream.state) : releasedCourse(stream)), stayId: stream.id };
}

/** A stay that the first release opened has no assessment to show until its next message. */
function releasedCourse(stream: Stream): Omit<StayCourse, 'stayId'> {
  const { header, record } = knownAs(stream);
  const { hour, deliberations, warnings } = resultOf(stream.state);
  const { caseId, patientId, state = 'admitted', ward, bed } = header;
  const lastMessageAt = record.lastAt === undefined ? undefined : new Date(record.lastAt).toISOString();
  return {
    ...{ caseId, patientId, state, ward, bed, hour, lastMessageAt, deliberations: [...deliberations], warnings },
    ...({ reliability: 'insufficient', urgency: 'routine' } as const),
    ...{ critical: [], support: [], concerns: [], recentRisks: [], trajectory: [], observations: [] },
  };
}
