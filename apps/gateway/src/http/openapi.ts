import type { Type } from '@nestjs/common';
import { z, type ZodType } from 'zod';
import { type Endpoint, endpointOf } from './endpoint';
import { PROBLEM_TYPE, problemSchema } from './problem';

type Json = Record<string, unknown>;

const PATH_PARAMETERS: Readonly<Record<string, string>> = {
  id: 'A deliberation id, a unique prefix of one, or a case id (its latest deliberation).',
  other: 'The deliberation to compare with, named in the same way.',
};

/** Collects the schemas that have an `id` under `components`, and refers to them there. */
class Components {
  readonly schemas: Json = {};

  convert(schema: ZodType, io: 'input' | 'output'): Json {
    // Wrapped, so that zod hoists a named schema even when it is the root.
    const text = JSON.stringify(z.toJSONSchema(z.object({ root: schema }), { io, unrepresentable: 'any' }));
    const { $defs, properties } = JSON.parse(text.replaceAll('"#/$defs/', '"#/components/schemas/')) as {
      $defs?: Json;
      properties: { root: Json };
    };
    Object.assign(this.schemas, $defs);
    return properties.root;
  }
}

/** The OpenAPI 3.1 document of these controllers' routes. */
export function describeRoutes(controllers: readonly Type[], version: string): Json {
  const components = new Components();
  const paths: Record<string, Json> = {};
  for (const controller of controllers) {
    const prototype = controller.prototype as Record<string, object>;
    for (const operationId of Object.getOwnPropertyNames(prototype)) {
      const endpoint = endpointOf(prototype[operationId]!);
      if (!endpoint) continue;
      const tags = [controller.name.replace(/Controller$/, '')];
      const path = (paths[endpoint.path.replace(/:(\w+)/g, '{$1}')] ??= {});
      path[endpoint.method.toLowerCase()] = { operationId, tags, ...describeOperation(endpoint, components) };
    }
  }
  const problem = {
    description: 'The request was refused or failed (RFC 9457).',
    content: { [PROBLEM_TYPE]: { schema: components.convert(problemSchema, 'output') } },
  };
  return {
    openapi: '3.1.0',
    info: { title: 'Consilium', version, license: { name: 'Apache-2.0', identifier: 'Apache-2.0' } },
    paths,
    components: {
      schemas: components.schemas,
      responses: { Problem: problem },
      securitySchemes: {
        apiKey: {
          type: 'http',
          scheme: 'bearer',
          description:
            'An API key, or an access token of the sign-on provider. The role `admin` includes the others. ' +
            'Each route says in `x-wards` whether a person who is limited to wards is `limited` to their records, is `refused`, or meets `none`.',
        },
      },
    },
  };
}

const RAW_BODIES = {
  message: { '*/*': {} },
  files: { 'multipart/form-data': { schema: { type: 'object', properties: { file: { type: 'array', items: {} } } } } },
};

function describeOperation(endpoint: Endpoint, components: Components): Json {
  const { summary, description, access, body, status = 200, response, produces = {} } = endpoint;
  const content: Json = Object.fromEntries(
    Object.entries(produces).map(([type, what]) => [type, { schema: { type: 'string', description: what } }]),
  );
  if (response) content['application/json'] = { schema: components.convert(response, 'output') };
  return {
    summary,
    ...(description && { description }),
    security: access === 'public' ? [] : [{ apiKey: access }],
    ...(access !== 'public' && { 'x-wards': endpoint.wards ?? 'refused' }),
    parameters: describeParameters(endpoint, components),
    ...(body && {
      requestBody: {
        required: true,
        content:
          typeof body === 'string'
            ? RAW_BODIES[body]
            : { 'application/json': { schema: components.convert(body, 'input') } },
      },
    }),
    responses: { [status]: { description: summary, content }, default: { $ref: '#/components/responses/Problem' } },
  };
}

function describeParameters({ path, query }: Endpoint, components: Components): Json[] {
  const inPath = [...path.matchAll(/:(\w+)/g)].map(([, name = '']) => ({
    name,
    in: 'path',
    required: true,
    ...(name in PATH_PARAMETERS && { description: PATH_PARAMETERS[name] }),
    schema: { type: 'string' },
  }));
  // A query's values arrive as text; their output types tell a reader more.
  const inQuery = Object.entries<ZodType>(query?.shape ?? {}).map(([name, schema]) => ({
    name,
    in: 'query',
    required: !schema.safeParse(undefined).success,
    schema: components.convert(schema, 'output'),
  }));
  return [...inPath, ...inQuery];
}
