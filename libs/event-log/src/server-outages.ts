import type { DataSource } from 'typeorm';

export interface ServerOutage {
  readonly cause: string;
  readonly since: string;
}

/** A process that died in an outage cannot end it. The longest wait between two attempts is well under this. */
const IS_FRESH = `server_outages.noted_at > now() - interval '15 minutes'`;

/** Which servers the stages are waiting for, kept in the database so that a gateway in another process can say so. */
export class ServerOutages {
  constructor(private readonly dataSource: DataSource) {}

  /** `cause` must say nothing of any case. */
  async note(server: string, cause: string): Promise<void> {
    await this.dataSource.query(
      `INSERT INTO server_outages (server, cause) VALUES ($1, $2) ON CONFLICT (server) DO UPDATE
       SET cause = $2, noted_at = now(), since = CASE WHEN ${IS_FRESH} THEN server_outages.since ELSE now() END`,
      [server, cause],
    );
  }

  async end(server: string): Promise<void> {
    await this.dataSource.query('DELETE FROM server_outages WHERE server = $1', [server]);
  }

  /** The longest outage of any of these. */
  async find(servers: readonly string[]): Promise<ServerOutage | undefined> {
    const [row] = await this.dataSource.query<{ cause: string; since: Date }[]>(
      `SELECT cause, since FROM server_outages WHERE server = ANY($1::text[]) AND ${IS_FRESH} ORDER BY since LIMIT 1`,
      [servers],
    );
    return row && { cause: row.cause, since: row.since.toISOString() };
  }
}
