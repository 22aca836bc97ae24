import type { DataSource, SelectQueryBuilder } from 'typeorm';
import type { Purpose, Review, Status, Summary } from '#engine';
import { Batcher } from './batcher';
import type { Head } from './chain';
import { IS_DISPLACED, type CurrentResults, type Standing } from './current-results';
import { StreamEntity } from './entities';
import { GATE } from './erasure-gate';
import type { Identifier, StoredNames } from './identifiers';
import { readPage, type ListSort } from './list-order';
import { PROJECTION_COLUMNS, projectionRow, SET_PROJECTION, type Projection } from './projection';
import { findEachPatient } from './subjects';

export interface ListFilter {
  readonly workflows?: readonly string[];
  readonly status?: Status;
  readonly caseId?: string;
  /** Any of the patient's identifiers. A bare id that fits two patients gives the rows of both. */
  readonly patientId?: string;
  /** True leaves out what is superseded, withdrawn or erased, and false gives only what is superseded or withdrawn. */
  readonly current?: boolean;
  readonly minRisk?: number;
  readonly maxRisk?: number;
  readonly dissent?: boolean;
  readonly department?: string;
  /** Only the records of these wards. One that has no ward is in none. */
  readonly wards?: readonly string[];
  readonly forkOf?: string;
  /** Forks are left out unless asked for, or `forkOf` is given. */
  readonly includeForks?: boolean;
  readonly includeEvaluations?: boolean;
}

export interface ListRequest extends ListFilter {
  readonly sort?: ListSort;
  readonly limit: number;
  /** The `nextCursor` of the page before. */
  readonly cursor?: string;
}

/** A deliberation in a list. An erased one has no ids of its case, and no summary. */
export interface ListRow extends Summary, Standing {
  readonly deliberationId: string;
  readonly caseId?: string;
  readonly patientId?: string;
  /** Given where they say more than `patientId` does. */
  readonly patientIdentifiers?: readonly Identifier[];
  readonly encounterId?: string;
  readonly workflow: string;
  readonly purpose: Purpose;
  readonly status: Status;
  readonly forkOf?: string;
  readonly openedAt: string;
  readonly updatedAt: string;
  readonly events: number;
  readonly tokens: { readonly prompt: number; readonly completion: number };
  readonly cost: number;
  readonly review?: Review['decision'];
}

export interface ListPage {
  readonly rows: ListRow[];
  readonly nextCursor?: string;
}

export interface StreamPosition extends Head {
  readonly status: Status;
}

/** As an array, so that the planner starts from the few subjects, and never walks all streams to find them. */
function ofSubjects(condition: string): string {
  return `stream.id = ANY(ARRAY(SELECT stream_id FROM subjects WHERE ${condition}))`;
}

/**
 * A record's ward is the one that it names, but all that an open stream has left or asked for moves with that stream:
 * the ward that takes a patient over must see what was said before. A fork may be of another patient with that case id.
 */
const WARD = `coalesce((
  SELECT open.ward FROM subjects own JOIN subjects other USING (case_digest) JOIN streams open ON open.id = other.stream_id
  WHERE own.stream_id = stream.id AND open.aliases IS NOT NULL AND open.ward IS NOT NULL
    AND (own.source_id IS NOT NULL OR open.workflow = stream.workflow)
    AND (stream.fork_of IS NULL OR own.patient_id = other.patient_id)
  ORDER BY open.position DESC LIMIT 1), stream.ward)`;

/** Found once for a query. It spares a list the working out of `WARD` for every other ward's records. */
const MAY_HAVE_MOVED_IN = `
  SELECT own.stream_id FROM streams open JOIN subjects other ON other.stream_id = open.id JOIN subjects own USING (case_digest)
  WHERE open.aliases IS NOT NULL AND open.ward = ANY(:wards)`;

const CONDITIONS: Partial<Record<keyof ListFilter, string>> = {
  workflows: 'stream.workflow = ANY(:workflows)',
  status: 'stream.status = :status',
  caseId: ofSubjects('case_id = :caseId'),
  minRisk: 'stream.risk >= :minRisk',
  maxRisk: 'stream.risk <= :maxRisk',
  dissent: 'stream.dissent = :dissent',
  department: ':department = ANY(stream.departments)',
  wards: `(stream.ward = ANY(:wards) OR stream.id IN (${MAY_HAVE_MOVED_IN})) AND ${WARD} = ANY(:wards)`,
  forkOf: 'stream.forkOf = :forkOf',
};

/** Finds streams, from the projection. */
export class Directory {
  private readonly identities = new Batcher<string, string | undefined>({ run: (batch) => this.findCompleted(batch) });

  constructor(
    private readonly dataSource: DataSource,
    private readonly currentResults: CurrentResults,
  ) {}

  async list({ sort = 'newest', limit, cursor, ...filter }: ListRequest): Promise<ListPage> {
    const { streams, nextCursor } = await readPage(await this.narrow(this.streams(), filter), sort, limit, cursor);
    return { rows: await this.toRows(streams), nextCursor };
  }

  async count(filter: ListFilter): Promise<number> {
    const query = this.dataSource.createQueryBuilder(StreamEntity, 'stream').select('count(*)::integer', 'total');
    return (await (await this.narrow(query, filter)).getRawOne<{ total: number }>())?.total ?? 0;
  }

  async rows(ids: readonly string[]): Promise<ListRow[]> {
    return this.toRows(await this.streams().where('stream.id = ANY(:ids)', { ids }).getMany());
  }

  /** A case's current result or a newer deliberation that is still running, or the last that was open at a time. */
  async latestOfCase(caseId: string, workflows: readonly string[], asOf?: Date): Promise<string | undefined> {
    const query = this.streams()
      .where(`${CONDITIONS.caseId} AND ${CONDITIONS.workflows} AND stream.purpose = 'served'`, {
        caseId,
        workflows,
      })
      .limit(1);
    if (!asOf) query.andWhere(`NOT ${IS_DISPLACED}`).orderBy('stream.precedence', 'DESC');
    else
      query
        .andWhere('stream.openedAt <= :asOf', { asOf })
        .orderBy('sign(stream.precedence)', 'DESC')
        .addOrderBy('stream.position', 'DESC');
    return (await query.getOne())?.id;
  }

  async isInWards(id: string, wards: readonly string[]): Promise<boolean> {
    return this.streams().where(`stream.id = :id AND ${WARD} = ANY(:wards)`, { id, wards }).getExists();
  }

  /** The stream of this identity, whatever its status. */
  async withIdentity(identity: string): Promise<string | undefined> {
    const sql = 'SELECT stream_id AS id FROM subjects WHERE identity = $1';
    return (await this.dataSource.query<{ id: string }[]>(sql, [identity]))[0]?.id;
  }

  /** The stream of this identity, if it has completed. */
  completed(identity: string): Promise<string | undefined> {
    return this.identities.add(identity);
  }

  /** At most two ids that begin with `prefix`, which needs four digits, so that a stray word matches none. */
  async withPrefix(prefix: string): Promise<string[]> {
    const digits = prefix.toLowerCase().replaceAll('-', '');
    if (!/^[0-9a-f]{4,32}$/.test(digits)) return [];
    const rows = await this.dataSource.query<{ id: string }[]>(
      'SELECT id FROM streams WHERE id BETWEEN $1::uuid AND $2::uuid ORDER BY id LIMIT 2',
      [digits.padEnd(32, '0'), digits.padEnd(32, 'f')],
    );
    return rows.map(({ id }) => id).filter((id) => id.startsWith(prefix.toLowerCase()));
  }

  async positions(ids: readonly string[]): Promise<Map<string, StreamPosition>> {
    const rows = await this.dataSource.query<(StreamPosition & { id: string })[]>(
      'SELECT id, sequence, head AS hash, status FROM streams WHERE id = ANY($1::uuid[])',
      [ids],
    );
    return new Map(rows.map(({ id, ...position }) => [id, position]));
  }

  countRunning(): Promise<number> {
    return this.dataSource.getRepository(StreamEntity).countBy({ status: 'running' });
  }

  /** How many streams wait for each stage. */
  async countDue(): Promise<Map<string, number>> {
    const rows = await this.dataSource.query<{ stage: string; streams: number }[]>(
      `SELECT stage, count(*)::int AS streams FROM streams, unnest(due) AS stage WHERE status = 'running' GROUP BY stage`,
    );
    return new Map(rows.map(({ stage, streams }) => [stage, streams]));
  }

  /** Replaces a stream's projection, unless the stream has moved on from `sequence`. */
  async project(
    id: string,
    sequence: number,
    projection: Projection,
    purpose: Purpose,
    names: StoredNames,
  ): Promise<void> {
    await this.dataSource.query(
      `WITH ${GATE}, projected AS (
         UPDATE streams SET purpose = $4, ${SET_PROJECTION} FROM json_to_record($3::text::json) AS change(${PROJECTION_COLUMNS})
         WHERE id = $1 AND sequence = $2 RETURNING id)
       UPDATE subjects SET patient_id = $5, identifiers = $6::text::jsonb FROM projected WHERE stream_id = id`,
      [
        id,
        sequence,
        JSON.stringify(projectionRow(projection)),
        purpose,
        names.patientId ?? null,
        JSON.stringify(names.identifiers),
      ],
    );
  }

  private async findCompleted(identities: readonly string[]): Promise<(string | undefined)[]> {
    const rows = await this.dataSource.query<{ id: string; identity: string }[]>(
      `SELECT stream_id AS id, identity FROM subjects
       WHERE identity = ANY($1::text[]) AND (SELECT status FROM streams WHERE id = stream_id) = 'completed'`,
      [identities],
    );
    const ids = new Map(rows.map(({ id, identity }) => [identity, id]));
    return identities.map((identity) => ids.get(identity));
  }

  private async narrow(
    query: SelectQueryBuilder<StreamEntity>,
    filter: ListFilter,
  ): Promise<SelectQueryBuilder<StreamEntity>> {
    for (const [name, condition] of Object.entries(CONDITIONS)) {
      const value = filter[name as keyof ListFilter];
      if (value !== undefined) query.andWhere(condition, { [name]: value });
    }
    if (filter.patientId !== undefined) {
      const patients = await findEachPatient(this.dataSource.manager, { patientId: filter.patientId });
      query.andWhere('stream.id = ANY(:ids)', { ids: patients.flatMap(({ deliberationIds }) => deliberationIds) });
    }
    if (!filter.includeForks && !filter.forkOf) query.andWhere(`stream.purpose <> 'fork'`);
    if (!filter.includeEvaluations) query.andWhere(`stream.purpose <> 'evaluation'`);
    if (filter.current !== undefined) query.andWhere(filter.current ? `NOT ${IS_DISPLACED}` : IS_DISPLACED);
    if (filter.current && filter.status !== 'erased') query.andWhere(`stream.status <> 'erased'`);
    return query;
  }

  private async toRows(streams: readonly StreamEntity[]): Promise<ListRow[]> {
    const standings = await this.currentResults.standings(streams.map(({ id }) => id));
    return streams.map((stream, index) => ({ ...toRow(stream), ...standings[index] }));
  }

  private streams(): SelectQueryBuilder<StreamEntity> {
    return this.dataSource.createQueryBuilder(StreamEntity, 'stream').leftJoinAndSelect('stream.subject', 'subject');
  }
}

function toRow(stream: StreamEntity): ListRow {
  const { identifiers = [], patientId } = stream.subject ?? {};
  const isPlain = identifiers.every(({ value, authority }) => value === patientId && !authority);
  return {
    deliberationId: stream.id,
    caseId: stream.subject?.caseId,
    patientId: patientId ?? undefined,
    patientIdentifiers: isPlain ? undefined : identifiers,
    encounterId: stream.subject?.encounterId ?? undefined,
    workflow: stream.workflow,
    purpose: stream.purpose,
    status: stream.status,
    forkOf: stream.forkOf ?? undefined,
    openedAt: stream.openedAt.toISOString(),
    updatedAt: stream.updatedAt.toISOString(),
    events: stream.sequence,
    headline: stream.headline ?? undefined,
    risk: stream.risk ?? undefined,
    dissent: stream.dissent ?? undefined,
    departments: stream.departments ?? undefined,
    rounds: stream.rounds ?? undefined,
    panel: stream.panel ?? undefined,
    ward: stream.ward ?? undefined,
    tokens: { prompt: stream.promptTokens, completion: stream.completionTokens },
    cost: stream.cost,
    review: stream.review ?? undefined,
  };
}
