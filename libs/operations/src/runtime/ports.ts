import type { Port } from '#engine';
import type { Platform } from '../platform';
import { defineResource, type Resource } from '../resource';

function portResource(load: () => Promise<{ port(platform: Platform): Port | Promise<Port> }>): Resource<Port> {
  return defineResource({ open: async (platform) => (await load()).port(platform) });
}

const knowledge = portResource(() => import('../resources/knowledge.js'));
const experts = portResource(() => import('../resources/experts.js'));

/** By the kind of request, up to its first dot. Each is loaded when a step first needs it. */
const PORTS = new Map<string, Resource<Port>>([
  ['chat', portResource(() => import('../resources/llm.js'))],
  ['search', knowledge],
  ['embed', knowledge],
  ['experts', experts],
  ['fusion', experts],
  ['graph', portResource(() => import('../resources/graph.js'))],
  ['stay', portResource(() => import('../live/port.js'))],
]);

export function findPort(platform: Platform, kind: string): Port | Promise<Port> | undefined {
  const provided = platform.providedPorts.get(kind);
  if (provided) return provided;
  const resource = PORTS.get(kind.split('.')[0] ?? kind);
  return resource && platform.use(resource);
}
