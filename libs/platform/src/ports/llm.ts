import { canonicalJson, messageOf, UsageError, type Port } from '#engine';
import type { ModelObserver, ModelPort } from '#llm';
import {
  chooseModels,
  type LlmSettings,
  type ModelChoice,
  type ModelsPin,
  type RoleOverrides,
  type Roles,
} from '#llm/pure';
import { defineResource, type Host } from '../host';
import { observeModelCalls, watchEndpoints } from '../monitoring/model-calls';
import { telemetry } from '../monitoring/telemetry';
import { modelServer, outageNotes } from '../runtime/delays';
import { OUTAGE_SECONDS } from '../runtime/outages';
import type { CheckResult } from '../workflows/registration';

type ModelNeeds = Pick<Host, 'settings' | 'workflows'>;

/** Stands for every role that has no settings of its own. */
const ANY_ROLE = 'default';

export const llm = defineResource<ModelPort>({
  async open(host) {
    const [{ ModelPort }, monitor] = await Promise.all([import('#llm'), host.use(telemetry)]);
    const { mode, settings } = host;
    const outageSeconds = settings.llm.outageSeconds ?? OUTAGE_SECONDS[mode];
    const patience = { outageMs: outageSeconds * 1000, sharedDeadline: mode === 'command' };
    const observer = observeModelCalls(monitor, outageSeconds);
    const models = new ModelPort(settings.llm, patience, mode === 'service' ? notingOutages(host, observer) : observer);
    watchEndpoints(monitor, models);
    return models;
  },
  close: (models) => models.close(),
});

function notingOutages(host: Host, observer: ModelObserver): ModelObserver {
  const note = outageNotes(host);
  return {
    ...observer,
    answered(call, result) {
      observer.answered?.(call, result);
      note(modelServer(call.provider), undefined);
    },
    retrying(call, retry) {
      observer.retrying?.(call, retry);
      note(modelServer(call.provider), retry.problem);
    },
  };
}

export function port(host: Host): Promise<Port> {
  return host.use(llm);
}

/** A misspelt role would leave its agent on the default model, and nobody would be told. */
function refuseUnknownRoles({ settings, workflows }: ModelNeeds): void {
  const known = workflows.all.flatMap(({ roles = [] }) => roles);
  const unknown = Object.keys(settings.llm.roles).find((role) => !known.includes(role));
  if (unknown !== undefined) throw new UsageError(`llm.roles: unknown role '${unknown}'. Known: ${known.join(', ')}.`);
}

/** The model of each role, or undefined where no endpoint is set. */
export function pinModels(host: ModelNeeds, roles: Roles, overrides?: RoleOverrides): ModelsPin | undefined {
  refuseUnknownRoles(host);
  return chooseModels(host.settings.llm, roles, overrides);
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

export async function check(host: Host): Promise<CheckResult[]> {
  const name = 'language model';
  let pin: ModelsPin | undefined;
  try {
    pin = pinModels(host, [ANY_ROLE, ...Object.keys(host.settings.llm.roles)]);
  } catch (error) {
    return [{ name, ok: false, detail: messageOf(error) }];
  }
  return pin ? probeAll(host.settings.llm, pin) : [{ name, ok: true, detail: 'none is set, so the rules panel sits' }];
}
