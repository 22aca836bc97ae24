import { openApiDocument } from '#gateway';
import { code, table } from './table';

interface Operation {
  readonly summary: string;
  readonly security: readonly { readonly apiKey?: readonly string[] }[];
}

function rolesOf({ security: [needed] }: Operation): string {
  return needed ? needed.apiKey?.join(' and ') || 'any' : 'none';
}

export function routesPage(): string {
  const paths = openApiDocument().paths as Record<string, Record<string, Operation>>;
  const rows = Object.entries(paths).flatMap(([path, operations]) =>
    Object.entries(operations).map(([method, it]) => [
      code(`${method.toUpperCase()} ${path}`),
      rolesOf(it),
      it.summary,
    ]),
  );
  return [
    '# Routes',
    '[The HTTP API](../http-api.md) has examples, and [openapi.json](../../schemas/openapi.json) has every parameter and field.',
    table(['route', 'role', 'does'], rows),
  ].join('\n\n');
}
