import type { DataSource } from 'typeorm';
import { Artifacts } from './artifacts';
import type { Claims } from './claims';
import { CurrentResults } from './current-results';
import { openDatabase, type Database, type DatabaseLocation } from './database';
import { Deliveries } from './deliveries';
import { Directory } from './directory';
import { rewriteFiles } from './embedded/rewrite';
import { grantServiceRole } from './grants';
import { Outbox } from './outbox';
import { Packing } from './packing';
import { Presences } from './presences';
import { StreamReader } from './reader';
import type { ServerLink } from './server-link';
import { ServerOutages } from './server-outages';
import { sweep, type SweepOptions } from './sweeper';
import { StreamWriter } from './writer';

/** The record of all deliberations, on PGlite or PostgreSQL. */
export class EventLog implements Database {
  readonly dataSource: DataSource;
  readonly claims: Claims;
  readonly isEmbedded: boolean;
  readonly outbox: Outbox;
  readonly writer: StreamWriter;
  readonly reader: StreamReader;
  readonly directory: Directory;
  readonly presences: Presences;
  readonly artifacts: Artifacts;
  readonly currentResults: CurrentResults;
  readonly deliveries: Deliveries;
  readonly serverOutages: ServerOutages;

  private readonly link?: ServerLink;

  private constructor(
    { dataSource, claims, isEmbedded, link }: Awaited<ReturnType<typeof openDatabase>>,
    private readonly dataDir: string,
    packing: Packing,
  ) {
    this.dataSource = dataSource;
    this.claims = claims;
    this.link = link;
    this.isEmbedded = isEmbedded;
    this.outbox = new Outbox(dataSource, packing);
    this.writer = new StreamWriter(dataSource, this.outbox, packing);
    this.reader = new StreamReader(dataSource, packing);
    this.currentResults = new CurrentResults(dataSource, this.outbox);
    this.directory = new Directory(dataSource, this.currentResults);
    this.deliveries = new Deliveries(dataSource);
    this.serverOutages = new ServerOutages(dataSource);
    this.presences = new Presences(dataSource);
    this.artifacts = new Artifacts(dataSource);
  }

  static async open(location: DatabaseLocation): Promise<EventLog> {
    const database = await openDatabase(location);
    try {
      return new EventLog(database, location.dataDir, await Packing.load((sql) => database.dataSource.query(sql)));
    } catch (error) {
      database.link?.close();
      await database.dataSource.destroy();
      throw error;
    }
  }

  /** Returns how many stages it woke. */
  sweep(options: SweepOptions = {}): Promise<number> {
    return sweep(this, this.outbox, options);
  }

  /** Clears what erasures have deleted out of the embedded store's files. A server's owner does so on their own schedule. */
  async rewriteFiles(): Promise<void> {
    if (this.isEmbedded) await rewriteFiles(this.dataSource, this.dataDir);
  }

  /** Fails while the database cannot be reached. */
  async ping(): Promise<void> {
    await this.dataSource.query('SELECT 1');
  }

  /** True once the server has been out of reach for so long that others can take this process's claims. */
  get isCutOff(): boolean {
    return this.link?.isCutOff ?? false;
  }

  grantServiceRole(role: string): Promise<void> {
    return grantServiceRole(this.dataSource, role);
  }

  async canRewriteEvents(): Promise<boolean> {
    const [row] = await this.dataSource.query<{ can: boolean }[]>(
      `SELECT has_table_privilege('events', 'UPDATE, DELETE, TRUNCATE') AS can`,
    );
    return row?.can === true;
  }

  close(): Promise<void> {
    this.link?.close();
    return this.dataSource.destroy();
  }
}
