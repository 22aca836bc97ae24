import { messageOf } from '#engine';

const NETWORK_CODES = new Set([
  ...['ECONNREFUSED', 'ECONNRESET', 'EPIPE', 'ETIMEDOUT'],
  ...['ENOTFOUND', 'EAI_AGAIN', 'EHOSTUNREACH', 'ENETUNREACH'],
]);
// PostgreSQL, appendix A: connection exceptions, deadlocks, lack of resources, shutdowns, a read-only standby,
// and a session that was ended for its silence.
const PASSING_SQL_STATES = /^(08...|40001|40P01|53...|57P0[1-35]|25006|25P03)$/;
const LOST_CONNECTION =
  /connection terminated|not queryable|timeout exceeded when trying to connect|runner already released/i;

/** Whether the same call may succeed once the database is back. */
export function isOutage(error: unknown): boolean {
  const code = String((error as { code?: unknown } | null)?.code);
  return NETWORK_CODES.has(code) || PASSING_SQL_STATES.test(code) || LOST_CONNECTION.test(messageOf(error));
}
