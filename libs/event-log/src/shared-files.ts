import { ConsiliumError, sha256 } from '#engine';

export interface NamedFile {
  readonly name: string;
  readonly digest: string;
  readonly namedAt: Date;
}

/** Files by their SHA-256, which stay for good, and names that each point at one. */
export interface FileStore {
  /** Returns the digest. */
  put(bytes: Buffer): Promise<string>;
  get(digest: string): Promise<Buffer | undefined>;
  setName(name: string, digest: string): Promise<void>;
  removeName(name: string): Promise<void>;
  names(): Promise<NamedFile[]>;
}

type Query = <Row>(sql: string, values: unknown[]) => Promise<Row[]>;

/** What every replica must be able to read, such as a bundle, in the database. Each `kind` has its own names. */
export class SharedFiles implements FileStore {
  constructor(
    private readonly query: Query,
    private readonly kind: string,
  ) {}

  async put(bytes: Buffer): Promise<string> {
    const digest = sha256(bytes);
    const [known] = await this.query('SELECT 1 FROM files WHERE digest = $1', [digest]);
    if (!known) await this.query('INSERT INTO files VALUES ($1, $2) ON CONFLICT DO NOTHING', [digest, bytes]);
    return digest;
  }

  async get(digest: string): Promise<Buffer | undefined> {
    const [row] = await this.query<{ body: Buffer }>('SELECT body FROM files WHERE digest = $1', [digest]);
    if (row && sha256(row.body) !== digest) {
      throw new ConsiliumError(`the ${this.kind} file ${digest.slice(0, 12)} has been altered in the database`);
    }
    return row?.body;
  }

  async setName(name: string, digest: string): Promise<void> {
    await this.query(
      `INSERT INTO file_names VALUES ($1, $2, $3, clock_timestamp())
       ON CONFLICT (kind, name) DO UPDATE SET digest = excluded.digest, named_at = excluded.named_at`,
      [this.kind, name, digest],
    );
  }

  async removeName(name: string): Promise<void> {
    await this.query('DELETE FROM file_names WHERE kind = $1 AND name = $2', [this.kind, name]);
  }

  names(): Promise<NamedFile[]> {
    return this.query('SELECT name, digest, named_at AS "namedAt" FROM file_names WHERE kind = $1', [this.kind]);
  }
}
