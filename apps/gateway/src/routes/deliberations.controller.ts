import { Controller, Param, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { UsageError } from '#engine';
import { LIST_CURSOR, LIST_SORTS } from '#event-log';
import {
  Deliberations,
  Platform,
  WorkflowRegistry,
  type DeliberationView,
  type Moment,
  type Report,
  type Result,
} from '#platform';
import { fhirBundleOf } from '#stay/outlets/fhir-resources';
import type { Caller } from '../access/caller';
import { Asker, Route, ValidQuery } from '../http/endpoint';
import { EVENT_STREAM, EventStreams, wantsStream } from '../http/event-streams';
import { Refusal } from '../http/problem';
import { Reads } from './reads';
import {
  eventSchema,
  flag,
  moment,
  pageFields,
  pageOf,
  reportSchema,
  resultSchema,
  rowSchema,
  snapshotSchema,
  statusSchema,
  text,
} from './schemas';

const FHIR_JSON = 'application/fhir+json';

const risk = z.coerce.number().min(0).max(1);
const filterQuery = z
  .strictObject({
    workflow: text,
    status: statusSchema,
    caseId: text,
    patientId: text,
    minRisk: risk,
    maxRisk: risk,
    dissent: flag,
    department: text,
    forkOf: z.guid(),
    includeForks: flag,
    includeEvaluations: flag,
    current: flag.describe('True leaves out what is superseded, withdrawn or erased.'),
  })
  .partial();
const listQuery = filterQuery.extend({
  sort: z
    .enum(LIST_SORTS)
    .optional()
    .describe('Default `newest`. In an order by risk, the rows that have none come last.'),
  ...pageFields(LIST_CURSOR),
});

const momentQuery = z.strictObject({
  until: z.coerce.number().int().min(1).optional().describe('The sequence number of the last event to fold in.'),
  asOf: moment.optional(),
});
type MomentQuery = z.infer<typeof momentQuery>;

const eventsQuery = z.strictObject({
  after: z.coerce.number().int().min(0).default(0).describe('Only events with a higher sequence number.'),
  limit: z.coerce.number().int().min(1).max(10_000).default(1000),
});

@Controller()
export class DeliberationsController {
  constructor(
    private readonly deliberations: Deliberations,
    private readonly registry: WorkflowRegistry,
    private readonly reads: Reads,
    private readonly streams: EventStreams,
    private readonly platform: Platform,
  ) {}

  @Route({
    method: 'GET',
    path: '/v1/deliberations',
    access: ['read'],
    wards: 'limited',
    summary: 'List deliberations, newest first or in another order',
    query: listQuery,
    response: pageOf(rowSchema),
    produces: { [EVENT_STREAM]: 'The page, and the whole page again whenever it changes.' },
  })
  async list(
    @Asker() caller: Caller,
    @ValidQuery() query: z.infer<typeof listQuery>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    if (query.workflow) this.registry.get(query.workflow);
    await this.streams.answer(reply, async () => {
      const page = await this.deliberations.list({ ...query, wards: caller.wards });
      await this.reads.list(
        caller.name,
        page.rows.map(({ deliberationId }) => deliberationId),
      );
      return page;
    });
  }

  @Route({
    method: 'GET',
    // Below /v1/deliberations, it would hide a case whose id is `count`.
    path: '/v1/counts/deliberations',
    access: ['read'],
    wards: 'limited',
    summary: 'Count the deliberations that a list has over all of its pages',
    query: filterQuery,
    response: z.object({ total: z.number() }),
  })
  async count(@Asker() caller: Caller, @ValidQuery() query: z.infer<typeof filterQuery>): Promise<{ total: number }> {
    if (query.workflow) this.registry.get(query.workflow);
    await this.reads.list(caller.name, []);
    return { total: await this.deliberations.count({ ...query, wards: caller.wards }) };
  }

  @Route({
    method: 'GET',
    path: '/v1/deliberations/:id',
    access: ['read'],
    wards: 'limited',
    summary: "A deliberation's result",
    query: momentQuery,
    response: resultSchema,
    produces: {
      [FHIR_JSON]: 'A mortality result as an R4 Bundle: a RiskAssessment and its Provenance, or an OperationOutcome.',
    },
  })
  async show(
    @Asker() caller: Caller,
    @Param('id') reference: string,
    @ValidQuery() query: MomentQuery,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<object> {
    const at = momentOf(query);
    const id = await this.reads.open(caller, 'show', reference, at);
    const result = await this.deliberations.result(id, at);
    if (!wantsFhir(reply.header('vary', 'accept').request.headers.accept)) return result;
    const [row] = await (await this.platform.log()).directory.rows([id]);
    if (row?.workflow !== 'mortality') throw new Refusal(406, 'Only a mortality result can be given as FHIR.');
    const bundle = await fhirBundleOf(this.platform, result, 'present');
    reply.type(`${FHIR_JSON}; charset=utf-8`);
    return bundle;
  }

  @Route({
    method: 'GET',
    path: '/v1/deliberations/:id/events',
    access: ['read'],
    wards: 'limited',
    summary: "A deliberation's events, with the exact prompts, answers and passages",
    query: eventsQuery,
    response: z.object({ events: z.array(eventSchema), nextAfter: z.number().optional() }),
    produces: {
      [EVENT_STREAM]: 'Each event, past and then live, with its sequence number as id. Last-Event-ID resumes.',
    },
  })
  async events(
    @Asker() caller: Caller,
    @Param('id') reference: string,
    @ValidQuery() query: z.infer<typeof eventsQuery>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const id = await this.reads.open(caller, 'events', reference);
    if (!wantsStream(reply.request)) {
      const found = await this.deliberations.events(id, query);
      const events = found.slice(0, query.limit);
      return reply.send({ events, nextAfter: found.length > events.length ? events.at(-1)?.sequence : undefined });
    }
    let after = lastEventId(reply.request.headers['last-event-id']) ?? query.after;
    await this.streams.serve(reply, async () => {
      // The patient may leave the caller's wards while the stream is open.
      await this.reads.withinWards(caller, reference, () => id, String);
      const events = await this.deliberations.events(id, { after });
      after = events.at(-1)?.sequence ?? after;
      return events.map((event) => ({ id: event.sequence, data: event }));
    });
  }

  @Route({
    method: 'GET',
    path: '/v1/deliberations/:id/replay',
    access: ['read'],
    wards: 'limited',
    summary: 'A deliberation as it stood at any event',
    description: 'Calls no model. An erased or archived deliberation gives 410.',
    query: momentQuery,
    response: snapshotSchema,
  })
  async replay(
    @Asker() caller: Caller,
    @Param('id') reference: string,
    @ValidQuery() query: MomentQuery,
  ): Promise<object> {
    const view = await this.view(caller, 'replay', reference, query);
    const canFork = this.registry.get(view.opening.workflow).forks !== undefined;
    return { ...snapshotOf(view, this.registry.resultOf(view)), canFork };
  }

  @Route({
    method: 'GET',
    path: '/v1/deliberations/:id/report',
    access: ['read'],
    wards: 'limited',
    summary: "A deliberation's report, as data to draw",
    query: momentQuery,
    response: reportSchema,
  })
  async report(
    @Asker() caller: Caller,
    @Param('id') reference: string,
    @ValidQuery() query: MomentQuery,
  ): Promise<Report> {
    return this.registry.reportOf(await this.view(caller, 'report', reference, query));
  }

  private async view(caller: Caller, action: string, reference: string, query: MomentQuery): Promise<DeliberationView> {
    const at = momentOf(query);
    return this.deliberations.view(await this.reads.open(caller, action, reference, at), at);
  }
}

function momentOf({ until, asOf }: MomentQuery): Moment {
  return { until, asOf: asOf === undefined ? undefined : new Date(asOf) };
}

/** Whether an Accept header names FHIR, and does not rank plain JSON above it. */
function wantsFhir(accept = ''): boolean {
  const ranges = accept.toLowerCase().split(',');
  const weightOf = (type: string): number => {
    const range = ranges.find((it) => it.split(';')[0]?.trim() === type);
    return range ? Number(/;\s*q=([\d.]+)/.exec(range)?.[1] ?? 1) : 0;
  };
  return weightOf(FHIR_JSON) > 0 && weightOf(FHIR_JSON) >= weightOf('application/json');
}

function lastEventId(header: string | string[] | undefined): number | undefined {
  if (!header) return undefined;
  if (!/^\d+$/.test(String(header))) throw new UsageError("Last-Event-ID must be an event's sequence number.");
  return Number(header);
}

function snapshotOf(view: DeliberationView, result: Result): object {
  const { id, opening, pinned, status, usage, failure, reviews, waitingOn, events } = view;
  const { workflow, version, subject, forkOf, pins } = opening;
  // A state may hold its pins, which are large and the same at every event.
  const state = Object.fromEntries(Object.entries(view.state as object).filter(([, value]) => value !== pinned));
  const progress = { sequence: events.length, status, usage, failure, reviews, waitingOn };
  return {
    id,
    workflow,
    version,
    subject,
    forkOf,
    ...progress,
    pins,
    settings: pinned.settings,
    result,
    state,
  };
}
