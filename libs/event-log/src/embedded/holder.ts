import type { PGlite } from '@electric-sql/pglite' with { 'resolution-mode': 'import' };
import { messageOf } from '#engine';
import { connectionLost, storeIsDown, type Access, type Loan, type QueryAnswer } from './access';
import { openEngine, type Engine } from './engine';

/** PGlite has no background workers, so nothing else clears dead rows and old log segments, or informs the planner. */
const MAINTENANCE = ['VACUUM outbox', 'VACUUM ANALYZE streams', 'CHECKPOINT'];
const MAINTENANCE_INTERVAL_MS = 20_000;
const RESTART_INTERVAL_MS = 2000;

/**
 * The embedded database, in the process that holds its folder. PostgreSQL stops when it cannot write its own log, as on
 * a full disk, and PGlite has no supervisor. So the next caller starts it again, and it recovers as from any crash.
 */
export class HolderAccess implements Access {
  isOpen = true;
  private engine?: Engine;
  private failedStart?: { readonly at: number; readonly error: unknown };
  private lastLoan: Promise<void> = Promise.resolve();
  private maintainedAt = performance.now();
  private readonly claimed = new Set<string>();

  constructor(
    private readonly dataDir: string,
    private readonly warn: (message: string) => void,
    private readonly onClosed: () => void,
  ) {}

  /** Lets go of the folder where the database does not start. */
  async start(): Promise<void> {
    const giveBack = await this.takeTurn();
    try {
      this.engine = await openEngine(this.dataDir);
    } catch (error) {
      this.isOpen = false;
      this.onClosed();
      throw error;
    } finally {
      giveBack();
    }
  }

  async borrow(): Promise<Loan> {
    if (!this.isOpen) throw connectionLost();
    const giveBack = await this.takeTurn();
    try {
      this.engine ??= await this.restart();
    } catch (error) {
      giveBack();
      throw error;
    }
    let released = false;
    return {
      query: (sql, parameters) => (released ? Promise.reject(connectionLost()) : this.query(sql, parameters)),
      release: () => {
        if (released) return;
        released = true;
        void this.tidyUp().then(giveBack, giveBack);
      },
    };
  }

  tryClaim(name: string): Promise<boolean> {
    const free = !this.claimed.has(name);
    this.claimed.add(name);
    return Promise.resolve(free);
  }

  release(name: string): Promise<void> {
    this.claimed.delete(name);
    return Promise.resolve();
  }

  async close(): Promise<void> {
    this.isOpen = false;
    const giveBack = await this.takeTurn();
    const { exitCode } = process;
    try {
      await this.engine?.database.close();
    } finally {
      this.engine = undefined;
      process.exitCode = exitCode;
      giveBack();
      this.onClosed();
    }
  }

  private async takeTurn(): Promise<() => void> {
    const previous = this.lastLoan;
    let giveBack!: () => void;
    this.lastLoan = new Promise((resolve) => (giveBack = resolve));
    await previous;
    return giveBack;
  }

  private async restart(): Promise<Engine> {
    if (!this.isOpen) throw connectionLost();
    if (!this.failedStart || performance.now() - this.failedStart.at > RESTART_INTERVAL_MS) {
      try {
        return await openEngine(this.dataDir);
      } catch (error) {
        this.failedStart = { at: performance.now(), error };
      }
    }
    throw storeIsDown(messageOf(this.failedStart.error));
  }

  private async query(sql: string, parameters?: unknown[]): Promise<QueryAnswer> {
    const { engine } = this;
    if (!engine) throw storeIsDown('this transaction was lost');
    const { exitCode } = process;
    try {
      return await runQuery(engine.database, sql, parameters);
    } catch (error) {
      if ((error as { severity?: string }).severity === 'ERROR') throw error;
      process.exitCode = exitCode;
      this.engine = undefined;
      engine.abandon();
      const down = storeIsDown(messageOf(error));
      this.warn(down.message);
      throw down;
    }
  }

  private async tidyUp(): Promise<void> {
    // A guest can die in mid-transaction.
    if (this.engine?.database.isInTransaction()) await this.query('ROLLBACK');
    if (performance.now() - this.maintainedAt < MAINTENANCE_INTERVAL_MS) return;
    this.maintainedAt = performance.now();
    for (const statement of MAINTENANCE) await this.query(statement);
  }
}

const [BYTEA, INT8] = [17, 20];
// The `pg` driver gives bigint as text. PGlite's own way with bytes is one at a time.
const options = {
  parsers: {
    [INT8]: (text: string): string => text,
    [BYTEA]: (hex: string): Buffer => Buffer.from(hex.slice(2), 'hex'),
  },
  serializers: { [BYTEA]: (bytes: Uint8Array): string => `\\x${Buffer.from(bytes).toString('hex')}` },
};

async function runQuery(engine: PGlite, sql: string, parameters?: unknown[]): Promise<QueryAnswer> {
  const result = parameters?.length
    ? await engine.query(sql, parameters, options)
    : (await engine.exec(sql, options)).at(-1);
  const command = /\w+/.exec(sql)?.[0].toUpperCase() ?? '';
  return { rows: result?.rows ?? [], rowCount: result?.affectedRows ?? 0, command };
}
