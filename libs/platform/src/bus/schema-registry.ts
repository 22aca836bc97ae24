import type { SchemaRegistry } from '#bus/schema-registry/client';
import { messageOf } from '#engine';
import { defineResource, type Host } from '../host';
import { telemetry } from '../monitoring/telemetry';
import type { CheckResult } from '../workflows/registration';

/** Undefined where none is set. */
export const schemaRegistry = defineResource<SchemaRegistry | undefined>({
  async open(host) {
    const { url, ...access } = host.settings.schemaRegistry;
    if (url === undefined) return undefined;
    const { SchemaRegistry } = await import('#bus/schema-registry/client');
    const { inbound } = await host.use(telemetry);
    return new SchemaRegistry({ url, ...access }, (outcome) => inbound.schemaLookUps({ outcome }));
  },
  close: (registry) => registry?.close(),
});

export async function check(host: Host): Promise<CheckResult[]> {
  const name = 'Schema Registry';
  try {
    const types = await (await host.use(schemaRegistry))?.types();
    return types ? [{ name, ok: true, detail: `${host.settings.schemaRegistry.url}: ${types.join(', ')}` }] : [];
  } catch (error) {
    const fix =
      'Check that it runs, CONSILIUM_SCHEMA_REGISTRY_URL, and schemaRegistry.username, .password and .caFile.';
    return [{ name, ok: false, detail: messageOf(error), fix }];
  }
}
