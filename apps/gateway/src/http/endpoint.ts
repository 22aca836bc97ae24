import {
  applyDecorators,
  createParamDecorator,
  type ExecutionContext,
  HttpCode,
  RequestMapping,
  RequestMethod,
  SetMetadata,
} from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import type { FastifyRequest } from 'fastify';
import type { ZodError, ZodObject, ZodType } from 'zod';
import { InputError, UsageError } from '#engine';
import { plainIssue } from '#platform/plain-issues';
import type { Access, WardRule } from '../access/access-guard';
import type { Caller } from '../access/caller';
import { formFiles } from './form-files';

declare module 'fastify' {
  interface FastifyRequest {
    caller: Caller | undefined;
  }
  interface FastifyContextConfig {
    access?: Access;
    wards?: WardRule;
    takesForm?: boolean;
    maxBodyBytes?: number;
  }
}

/** A route, said once: routing, access, validation and the OpenAPI document all come from it. */
export interface Endpoint {
  readonly method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  readonly path: string;
  readonly access: Access;
  readonly wards?: WardRule;
  readonly summary: string;
  readonly description?: string;
  readonly query?: ZodObject;
  /** `message` is a body in any of the input formats, which is recognised by its content. `files` is a form of them. */
  readonly body?: ZodType | 'message' | 'files';
  /** In place of the gateway's limit, for a route that reads a stranger's body. */
  readonly maxBodyBytes?: number;
  readonly status?: number;
  /** The JSON answer. */
  readonly response?: ZodType;
  /** Answers of other kinds: a description for each media type. */
  readonly produces?: Readonly<Record<string, string>>;
}

const ENDPOINT = Symbol('endpoint');

export function Route(endpoint: Endpoint): MethodDecorator {
  return applyDecorators(
    RequestMapping({ method: RequestMethod[endpoint.method], path: endpoint.path }),
    HttpCode(endpoint.status ?? 200),
    RouteConfig({
      access: endpoint.access,
      wards: endpoint.wards,
      maxBodyBytes: endpoint.maxBodyBytes,
      takesForm: endpoint.body === 'files',
    }),
    SetMetadata(ENDPOINT, endpoint),
  );
}

export function endpointOf(handler: object): Endpoint | undefined {
  return Reflect.getMetadata(ENDPOINT, handler) as Endpoint | undefined;
}

function parameter(read: (request: FastifyRequest, endpoint: Endpoint) => unknown): () => ParameterDecorator {
  return createParamDecorator((_: unknown, context: ExecutionContext) =>
    read(context.switchToHttp().getRequest(), endpointOf(context.getHandler())!),
  );
}

/** The query, checked against the route's schema. */
export const ValidQuery = parameter((request, { query }) => {
  // The query string's parser gives an object with no prototype.
  const parsed = query!.safeParse({ ...(request.query as object) }, { error: plainIssue });
  if (!parsed.success) throw new UsageError(explain(parsed.error, 'query'));
  return parsed.data;
});

/** The JSON body, checked against the route's schema, the bytes of a `message`, or the `files` of a form. */
export const ValidBody = parameter((request, { body }) => {
  const bytes = (request.body as Buffer | undefined) ?? Buffer.alloc(0);
  if (body === 'files') return formFiles(bytes, request.headers['content-type']);
  if (body === 'message') {
    if (bytes.length === 0) throw new InputError('The body is empty.');
    return bytes;
  }
  const parsed = body!.safeParse(bytes.length === 0 ? {} : parseJson(bytes), { error: plainIssue });
  if (!parsed.success) throw new InputError(explain(parsed.error, 'body'));
  return parsed.data;
});

/** The caller's name. */
export const Who = parameter((request) => request.caller!.name);

/** The caller, with any limit to wards. */
export const Asker = parameter((request) => request.caller!);

function parseJson(bytes: Buffer): unknown {
  try {
    // Unlike toString, the decoder drops a byte order mark.
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    throw new UsageError('The body is not JSON.');
  }
}

function explain({ issues }: ZodError, whole: string): string {
  return issues
    .slice(0, 5)
    .map(({ path, message }) => `The ${path.length > 0 ? `field '${path.join('.')}'` : whole} ${message}.`)
    .join(' ');
}
