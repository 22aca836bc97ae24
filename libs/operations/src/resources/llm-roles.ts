import { boardOptionsSchema, rolesOf } from '#board';
import { AGENTS } from '#diagnosis';
import { UsageError } from '#engine';
import { DOCTOR, LEADER } from '#mortality';

/** A misspelt role would leave its agent on the default model, and nobody would be told. */
export function refuseUnknownRoles(configured: readonly string[]): void {
  if (configured.length === 0) return;
  const boardRoles = rolesOf({ ...boardOptionsSchema.parse({}), mode: 'agents', compareWithBase: true });
  const known = [DOCTOR, LEADER, ...AGENTS, ...boardRoles, 'labeller'];
  const unknown = configured.find((role) => !known.includes(role));
  if (unknown !== undefined) throw new UsageError(`llm.roles: unknown role '${unknown}'. Known: ${known.join(', ')}.`);
}
