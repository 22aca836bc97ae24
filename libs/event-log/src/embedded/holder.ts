import type { PGlite } from '@electric-sql/pglite' with { 'resolution-mode': 'import' };
import { connectionLost, type Access, type Loan, type QueryAnswer } from './access';

/** PGlite has no background workers, so nothing else clears dead rows and old log segments, or informs the planner. */
const MAINTENANCE = ['VACUUM outbox', 'VACUUM ANALYZE streams', 'CHECKPOINT'];
const MAINTENANCE_INTERVAL_MS = 20_000;

/** The embedded database, in the process that holds its folder. */
export class HolderAccess implements Access {
  isOpen = true;
  private lastLoan: Promise<void> = Promise.resolve();
  private maintainedAt = Date.now();
  private readonly claimed = new Set<string>();

  constructor(
    private readonly engine: Promise<PGlite>,
    private readonly onClosed: () => void,
  ) {}

  async borrow(): Promise<Loan> {
    if (!this.isOpen) throw connectionLost();
    const engine = await this.engine;
    const giveBack = await this.takeTurn();
    if (engine.closed) {
      giveBack();
      throw connectionLost();
    }
    let released = false;
    return {
      query: (sql, parameters) => (released ? Promise.reject(connectionLost()) : runQuery(engine, sql, parameters)),
      release: () => {
        if (released) return;
        released = true;
        void this.tidyUp(engine).then(giveBack, giveBack);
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
      await (await this.engine).close();
    } finally {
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

  private async tidyUp(engine: PGlite): Promise<void> {
    // A guest can die in mid-transaction.
    if (engine.isInTransaction()) await engine.exec('ROLLBACK');
    if (Date.now() - this.maintainedAt < MAINTENANCE_INTERVAL_MS) return;
    this.maintainedAt = Date.now();
    for (const statement of MAINTENANCE) await engine.exec(statement);
  }
}

// The `pg` driver gives bigint as text.
const INT8 = 20;
const options = { parsers: { [INT8]: (text: string): string => text } };

async function runQuery(engine: PGlite, sql: string, parameters?: unknown[]): Promise<QueryAnswer> {
  const result = parameters?.length
    ? await engine.query(sql, parameters, options)
    : (await engine.exec(sql, options)).at(-1);
  const command = /\w+/.exec(sql)?.[0].toUpperCase() ?? '';
  return { rows: result?.rows ?? [], rowCount: result?.affectedRows ?? 0, command };
}
