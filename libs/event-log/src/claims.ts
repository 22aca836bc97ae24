import { hash } from 'node:crypto';
import type { DataSource, QueryRunner } from 'typeorm';
import { Batcher } from './batcher';

/** Exclusive rights across processes. A process that dies loses its claims at once. */
export interface Claims {
  tryClaim(name: string): Promise<boolean>;
  release(name: string): Promise<void>;
}

interface LockCall {
  readonly name: string;
  /** Null does nothing. */
  readonly take: boolean | null;
}

/** Claims as PostgreSQL advisory locks, all on one connection that holds no transaction. */
export class AdvisoryClaims implements Claims {
  private runner?: QueryRunner;
  private readonly held = new Set<string>();
  private readonly calls = new Batcher<LockCall, boolean>({ run: (calls) => this.send(calls) });

  constructor(
    private readonly dataSource: DataSource,
    private readonly silenceMs: number,
  ) {}

  async tryClaim(name: string): Promise<boolean> {
    // A connection may take its own advisory lock twice.
    if (this.held.has(name)) return false;
    this.held.add(name);
    let claimed = false;
    try {
      claimed = await this.calls.add({ name, take: true });
    } finally {
      if (!claimed) this.held.delete(name);
    }
    return claimed;
  }

  async release(name: string): Promise<void> {
    this.held.delete(name);
    // If the connection has gone, so has the lock.
    await this.calls.add({ name, take: false }).catch(() => undefined);
  }

  /** Without this, the server ends the connection after `silenceMs`, and the claims go with it. */
  async keep(): Promise<void> {
    await this.calls.add({ name: '', take: null });
  }

  private async send(calls: readonly LockCall[]): Promise<boolean[]> {
    const kept = this.runner?.isReleased ? undefined : this.runner;
    const runner = (this.runner = kept ?? this.dataSource.createQueryRunner());
    try {
      if (!kept) await runner.query(`SET idle_session_timeout = ${this.silenceMs}`);
      const rows = (await runner.query(
        `SELECT CASE WHEN take THEN pg_try_advisory_lock(key) WHEN NOT take THEN pg_advisory_unlock(key) END AS done
         FROM unnest($1::bigint[], $2::boolean[]) AS call(key, take)`,
        [calls.map(({ name }) => lockKey(name)), calls.map(({ take }) => take)],
      )) as { done: boolean }[];
      return rows.map(({ done }) => done);
    } catch (error) {
      // The connection goes back to the pool, and must take no lock with it.
      await runner.query('SELECT pg_advisory_unlock_all(); RESET idle_session_timeout').catch(() => undefined);
      await runner.release();
      throw error;
    }
  }
}

function lockKey(name: string): string {
  return hash('sha1', name, 'buffer').readBigInt64BE().toString();
}
