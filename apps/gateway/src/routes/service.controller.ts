import { Controller, Inject, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Host, WorkflowRegistry } from '#platform';
import { telemetry } from '#platform/monitoring/telemetry';
import type { Health } from '#telemetry';
import { AccessGuard } from '../access/access-guard';
import { ROLES } from '../access/caller';
import { Route } from '../http/endpoint';

export const HEALTH = Symbol('health');
export const OPENAPI = Symbol('openapi');

export type HealthProbe = () => Health | Promise<Health>;

const healthSchema = z
  .object({ live: z.boolean(), ready: z.boolean(), problems: z.array(z.string()) })
  .meta({ id: 'Health' });
const sessionSchema = z.object({
  needsKey: z.boolean(),
  signOn: z.literal(true).optional().describe('People can sign in through the provider: see `/v1/sign-on`.'),
  caller: z
    .object({
      name: z.string(),
      roles: z.array(z.enum(ROLES)).readonly(),
      wards: z.array(z.string()).readonly().optional().describe('Present for a person who may see only these.'),
    })
    .optional()
    .describe('Absent without a valid key.'),
  maxBodyBytes: z.number(),
});
const workflowsSchema = z.object({
  workflows: z.array(z.object({ name: z.string(), version: z.number(), presets: z.array(z.string()) })),
});

/** What the gateway says about itself. None of it concerns a patient. */
@Controller()
export class ServiceController {
  constructor(
    private readonly registry: WorkflowRegistry,
    private readonly host: Host,
    private readonly guard: AccessGuard,
    @Inject(HEALTH) private readonly health: HealthProbe,
    @Inject(OPENAPI) private readonly describe: () => object,
  ) {}

  @Route({
    method: 'GET',
    path: '/healthz',
    access: 'public',
    summary: 'Alive, or 503 where only a restart will help',
    response: healthSchema,
  })
  healthz(@Res() reply: FastifyReply): Promise<void> {
    return this.probe(reply, 'live');
  }

  @Route({
    method: 'GET',
    path: '/readyz',
    access: 'public',
    summary: 'Ready for work, or 503',
    response: healthSchema,
  })
  readyz(@Res() reply: FastifyReply): Promise<void> {
    return this.probe(reply, 'ready');
  }

  @Route({
    method: 'GET',
    path: '/metrics',
    access: 'public',
    summary: 'Metrics',
    produces: { 'text/plain': "Prometheus's text format." },
  })
  async metrics(@Res() reply: FastifyReply): Promise<void> {
    const monitor = await this.host.use(telemetry);
    await reply.type(monitor.contentType).send(await monitor.scrape());
  }

  @Route({
    method: 'GET',
    path: '/openapi.json',
    access: 'public',
    summary: 'This document',
    response: z.looseObject({ openapi: z.string() }),
  })
  openapi(): object {
    return this.describe();
  }

  @Route({
    method: 'GET',
    path: '/v1/session',
    access: 'public',
    summary: 'Whether keys are on, and whose key this is',
    response: sessionSchema,
  })
  async session(@Req() { headers }: FastifyRequest): Promise<z.infer<typeof sessionSchema>> {
    return {
      caller: await this.guard.identify(headers),
      signOn: this.guard.signOn?.servesConsole || undefined,
      needsKey: this.guard.needsKey,
      maxBodyBytes: this.host.settings.gateway.maxBodyBytes,
    };
  }

  @Route({
    method: 'GET',
    path: '/v1/workflows',
    access: [],
    wards: 'none',
    summary: 'The workflows and their presets',
    response: workflowsSchema,
  })
  workflows(): z.infer<typeof workflowsSchema> {
    const workflows = this.registry;
    return {
      workflows: workflows.names.map((name) => ({
        name,
        version: workflows.current(name).version,
        presets: Object.keys(workflows.get(name).presets ?? {}),
      })),
    };
  }

  private async probe(reply: FastifyReply, aspect: 'live' | 'ready'): Promise<void> {
    const health = await this.health();
    await reply.status(health[aspect] ? 200 : 503).send(health);
  }
}
