import { canonicalJson, messageOf, UsageError, type Port } from '#engine';
import type { ModelPort } from '#llm';
import {
  chooseModels,
  type LlmSettings,
  type ModelChoice,
  type ModelsPin,
  type RoleOverrides,
  type Roles,
} from '#llm/pure';
import type { CheckResult } from '../check';
import { observeModelCalls, watchEndpoints } from '../monitoring/model-calls';
import type { Platform } from '../platform';
import { defineResource, OUTAGE_SECONDS } from '../resource';
import { telemetry } from './telemetry';

/** Stands for every role that has no settings of its own. */
const ANY_ROLE = 'default';

export const llm = defineResource<ModelPort>({
  async open(platform) {
    const [{ ModelPort }, monitor] = await Promise.all([import('#llm'), platform.use(telemetry)]);
    const { mode, settings } = platform;
    const outageSeconds = settings.llm.outageSeconds ?? OUTAGE_SECONDS[mode];
    const patience = { outageMs: outageSeconds * 1000, sharedDeadline: mode === 'command' };
    const models = new ModelPort(settings.llm, patience, observeModelCalls(monitor, outageSeconds));
    watchEndpoints(monitor, models);
    return models;
  },
  close: (models) => models.close(),
});

export function port(platform: Platform): Promise<Port> {
  return platform.use(llm);
}

/** A misspelt role would leave its agent on the default model, and nobody would be told. */
function refuseUnknownRoles({ settings, workflows }: Platform): void {
  const known = workflows.names.flatMap((name) => workflows.get(name).roles ?? []);
  const unknown = Object.keys(settings.llm.roles).find((role) => !known.includes(role));
  if (unknown !== undefined) throw new UsageError(`llm.roles: unknown role '${unknown}'. Known: ${known.join(', ')}.`);
}

/** The model of each role, or undefined where no endpoint is set. */
export function pinModels(platform: Platform, roles: Roles, overrides?: RoleOverrides): ModelsPin | undefined {
  refuseUnknownRoles(platform);
  return chooseModels(platform.settings.llm, roles, overrides);
}

/** Each different way of calling a model, with the roles that use it. */
function distinctChoices(pin: ModelsPin): { choice: ModelChoice; roles: string[] }[] {
  const groups = new Map<string, { choice: ModelChoice; roles: string[] }>();
  for (const [role, choice] of Object.entries(pin.roles)) {
    const key = canonicalJson(choice);
    groups.set(key, { choice, roles: [...(groups.get(key)?.roles ?? []), role] });
  }
  return [...groups.values()];
}

async function probeAll(settings: LlmSettings, pin: ModelsPin): Promise<CheckResult[]> {
  const { ModelPort, probe } = await import('#llm');
  // A check reports an outage, and does not wait it out.
  const models = new ModelPort(settings, { outageMs: 0, sharedDeadline: false });
  const results: CheckResult[] = [];
  try {
    for (const { choice, roles } of distinctChoices(pin)) {
      const usedBy = roles.includes(ANY_ROLE) ? '' : ` (${roles.join(', ')})`;
      results.push({
        name: `language model ${choice.model}${usedBy}`,
        ...(await probe(models, choice, roles[0] ?? ANY_ROLE)),
      });
    }
  } finally {
    await models.close();
  }
  return results;
}

export async function check(platform: Platform): Promise<CheckResult[]> {
  const name = 'language model';
  let pin: ModelsPin | undefined;
  try {
    pin = pinModels(platform, [ANY_ROLE, ...Object.keys(platform.settings.llm.roles)]);
  } catch (error) {
    return [{ name, ok: false, detail: messageOf(error) }];
  }
  return pin
    ? probeAll(platform.settings.llm, pin)
    : [{ name, ok: true, detail: 'none is set, so the rules panel sits' }];
}
