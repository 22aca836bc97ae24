import type { DataSource, EntityManager } from 'typeorm';
import { faultPoint, type Purpose, type SerializedEvent, type Status } from '#engine';
import { Batcher } from './batcher';
import { EMPTY_HEAD, extendChain, type Head, type Link } from './chain';
import { noticeOf, type NoticeRow } from './current-results';
import { caseDigest, patientDigest, storedNames, type PatientNames, type StoredNames } from './identifiers';
import { outboxRow, type Outbox, type OutboxMessage } from './outbox';
import type { Packing } from './packing';
import { projectionRow, type Projection } from './projection';
import { SeriesFinder, type Placement } from './series';
import { joinSeries } from './series-join';
import { appendStatement, OPEN, RESUBMIT } from './write-statements';

interface Write {
  readonly streamId: string;
  readonly events: readonly SerializedEvent[];
  readonly messages: readonly OutboxMessage[];
  readonly projection: Projection;
}

export interface Append extends Write {
  /** Where the writer believes the stream to end. */
  readonly expected: Head;
  /** These events bring a result or a failure, which becomes current unless a later input's has. */
  readonly finishes?: boolean;
  /** Given where these events change whom the stream is about. */
  readonly names?: StoredNames;
  /** Given where they bring news that cannot wait for a result: the series that it is about. */
  readonly alarm?: string;
}

/** How an input came. None of it is in the events, since the same input can come again in another way. */
export interface Arrival {
  /** When its producer sent it. What was sent before the erasure of its case or patient is refused. */
  readonly sentAt?: Date;
  /** Whom the message named, where the input says less than that. Their erasure refuses it too. */
  readonly sentAbout?: PatientNames;
  /** The stream on whose behalf it is opened. It is refused if that is erased, and is erased with it. */
  readonly source?: string;
  /** The key under which the source will record this. Once it has, the same input displaces nothing. */
  readonly sourceKey?: string;
  /** Why the result was asked for. It is published with the current result. */
  readonly trigger?: string;
  /** When its source, or Kafka, took the input in. It then displaces no later input from elsewhere. Default: now. */
  readonly acceptedAt?: Date;
}

export interface NewStream extends Write, Arrival {
  readonly workflow: string;
  readonly purpose: Purpose;
  readonly caseId: string;
  readonly names: StoredNames;
  /** Streams with the same identity are one. */
  readonly identity: string;
  readonly forkOf?: string;
  /** Given where it can become its case's current result. */
  readonly candidacy?: { readonly isLookBack: boolean };
}

export type OpenOutcome =
  | { readonly outcome: 'created'; readonly id: string; readonly head: Head }
  | { readonly outcome: 'existing'; readonly id: string; readonly status: Status }
  | { readonly outcome: 'erased' };

type Chained<Kind extends Write> = Kind & { readonly links: readonly Link[]; readonly packed?: Buffer };
type Placed = Chained<NewStream> & Partial<Placement>;
type AcceptedRow = { readonly accepted: string } & (NoticeRow | { readonly id?: null });

/** Writes events, their outbox rows, the projection and the current result in one statement, which many streams share. */
export class StreamWriter {
  private readonly appends = new Batcher<Chained<Append>, Head | undefined>({
    run: async (batch) => {
      const { heads, notices } = await this.appendBatch(this.dataSource.manager, batch);
      this.outbox.announce([...batch.flatMap(({ messages }, index) => (heads[index] ? messages : [])), ...notices]);
      return heads;
    },
    keyOf: ({ streamId }) => streamId,
    sizeOf,
  });
  private readonly openings = new Batcher<Placed, string | undefined>({
    run: (batch) => this.openBatch(batch),
    keyOf: ({ series, identity }) => series ?? identity,
    sizeOf,
  });
  private readonly repeats = new Batcher<Placed, Status | undefined>({
    run: (batch) => this.resubmitBatch(batch),
    keyOf: ({ identity }) => identity,
  });
  readonly series: SeriesFinder;

  constructor(
    private readonly dataSource: DataSource,
    private readonly outbox: Outbox,
    private readonly packing: Packing,
  ) {
    this.series = new SeriesFinder(dataSource);
  }

  /** A stream that exists already counts as the latest input of its case again. */
  async open(stream: NewStream): Promise<OpenOutcome> {
    const [chained, placement] = await Promise.all([
      this.chained(stream, EMPTY_HEAD),
      stream.candidacy && this.series.place(stream),
    ]);
    const placed = { ...chained, ...placement };
    const id = await this.openings.add(placed);
    if (id === undefined) return { outcome: 'erased' };
    const twins = placed.mayHaveTwin && (await this.series.twinsOf(stream));
    if (twins) await joinSeries(this.dataSource, this.outbox, caseDigest(stream.caseId), twins);
    if (id === stream.streamId) return { outcome: 'created', id, head: headOf(placed) };
    await faultPoint('append.repeated', id);
    const status = await this.repeats.add({ ...placed, streamId: id });
    // Erased or archived in between, which makes this an input that came afterwards.
    return status ? { outcome: 'existing', id, status } : this.open(stream);
  }

  /** The new head, or undefined when the stream no longer ends where it was expected to. */
  async append(append: Append): Promise<Head | undefined> {
    return this.appends.add(await this.chained(append, append.expected));
  }

  /** Appends inside the caller's transaction. The caller announces the messages once it has committed. */
  async appendWithin(manager: EntityManager, appends: readonly Append[]): Promise<void> {
    const { heads } = await this.appendBatch(
      manager,
      await Promise.all(appends.map((append) => this.chained(append, append.expected))),
    );
    if (heads.includes(undefined)) throw new Error('a locked stream has moved');
  }

  private async chained<Kind extends Write>(write: Kind, head: Head): Promise<Chained<Kind>> {
    const links = extendChain(write.streamId, head, write.events);
    const packed = await this.packing.pack(links);
    return { ...write, links, packed, messages: this.outbox.worthSending(write.messages) };
  }

  private async appendBatch(
    manager: EntityManager,
    batch: readonly Chained<Append>[],
  ): Promise<{ heads: (Head | undefined)[]; notices: OutboxMessage[] }> {
    const changes = batch.map((append) => {
      const { expected, finishes, names, alarm } = append;
      return { ...streamRow(append), expected: expected.sequence, finishes, names, alarm };
    });
    const statement = appendStatement({
      renames: batch.some(({ names }) => names),
      promotes: batch.some(({ finishes }) => finishes),
      raises: batch.some(({ alarm }) => alarm),
    });
    const ids = batch.map(({ streamId }) => streamId);
    const rows = await manager.query<AcceptedRow[]>(statement, [...this.parameters(changes, batch), ids]);
    const accepted = new Set(rows.map((row) => row.accepted));
    const heads = batch.map((append) => (accepted.has(append.streamId) ? headOf(append) : undefined));
    return { heads, notices: noticesIn(rows) };
  }

  /** The id under which each identity is stored. */
  private async openBatch(batch: readonly Placed[]): Promise<(string | undefined)[]> {
    const streams = batch.map((stream) => ({
      ...streamRow(stream),
      ...arrivalRow(stream),
      workflow: stream.workflow,
      purpose: stream.purpose,
      fork_of: stream.forkOf,
      identity: stream.identity,
      series: stream.series,
      case_id: stream.caseId,
      patient_id: stream.names.patientId,
      encounter_id: stream.names.encounterId,
      identifiers: stream.names.identifiers,
      sent_at: stream.sentAt,
      digests: stream.sentAt && erasureDigests(stream),
    }));
    const rows = await this.dataSource.query<{ id: string; identity: string }[]>(OPEN, this.parameters(streams, batch));
    const ids = new Map(rows.map(({ id, identity }) => [identity, id]));
    this.outbox.announce(
      batch.flatMap(({ identity, streamId, messages }) => (ids.get(identity) === streamId ? messages : [])),
    );
    return batch.map(({ identity }) => ids.get(identity));
  }

  private async resubmitBatch(batch: readonly Placed[]): Promise<(Status | undefined)[]> {
    const rows = await this.dataSource.query<(AcceptedRow & { status: Status })[]>(RESUBMIT, [
      JSON.stringify(batch.map((stream) => ({ id: stream.streamId, ...arrivalRow(stream) }))),
      this.outbox.isRelayed,
      batch.map(({ streamId }) => streamId),
    ]);
    this.outbox.announce(noticesIn(rows));
    const statuses = new Map(rows.map(({ accepted, status }) => [accepted, status]));
    return batch.map(({ streamId }) => statuses.get(streamId));
  }

  private parameters(streams: readonly object[], batch: readonly Chained<Write>[]): unknown[] {
    const contents: Buffer[] = [];
    let end = 0;
    const headers = batch.flatMap(({ streamId, links, packed }) => {
      const last = links.at(-1) as Link;
      const content = packed ?? Buffer.from(last.payload as string);
      const place = { salt: packed ? undefined : last.salt, start: end, bytes: content.length };
      contents.push(content);
      end += content.length;
      return links.map(({ sequence, type, time, key, digest, hash }) => {
        const header = { stream_id: streamId, sequence, type, time, key, digest, hash };
        return sequence === last.sequence ? { ...header, ...place } : header;
      });
    });
    return [
      JSON.stringify(streams),
      JSON.stringify(headers),
      Buffer.concat(contents),
      JSON.stringify(batch.flatMap(({ messages }) => messages.filter(({ isUnstored }) => !isUnstored).map(outboxRow))),
      this.outbox.isRelayed,
    ];
  }
}

function headOf({ links }: Chained<Write>): Head {
  const { sequence, hash } = links.at(-1) as Link;
  return { sequence, hash };
}

function streamRow(write: Chained<Write>): object {
  const { sequence, hash, time } = write.links.at(-1) as Link;
  return { id: write.streamId, sequence, head: hash, time, ...projectionRow(write.projection) };
}

function sizeOf({ events }: Write): number {
  return events.reduce((size, { payload }) => size + payload.length, 0);
}

function arrivalRow({ caseId, candidacy, source, sourceKey, trigger, acceptedAt }: Placed): object {
  return {
    case_digest: caseDigest(caseId),
    source_id: source,
    source_key: sourceKey,
    yields: candidacy?.isLookBack ?? false,
    trigger,
    accepted_at: acceptedAt,
  };
}

/** Each digest under which an erasure may have noted this case or its patient. */
function erasureDigests({ caseId, names, sentAbout = {} }: NewStream): string[] {
  const identifiers = [...names.identifiers, ...storedNames(sentAbout).identifiers];
  return [caseDigest(caseId), ...identifiers.flatMap((it) => [patientDigest(it), patientDigest(it, caseId)])];
}

function noticesIn(rows: readonly AcceptedRow[]): OutboxMessage[] {
  return rows.flatMap((row) => (row.id ? noticeOf(row) : []));
}
