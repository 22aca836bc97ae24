import { Controller, Param, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { Platform } from '#platform';
import { listStays, showStay } from '#stay/host/board';
import { stayCourseSchema, stayRowSchema } from '#stay/rules';
import type { Caller } from '../access/caller';
import { Asker, Route, ValidQuery } from '../http/endpoint';
import { EVENT_STREAM, EventStreams } from '../http/event-streams';
import { Reads } from './reads';
import { pageFields, pageOf, text } from './schemas';

const staysQuery = z.strictObject({
  ward: text.optional(),
  ...pageFields(/^\d(\.\d{1,25})?(e-\d{1,2})?_\d{1,15}$/),
});

@Controller()
export class StaysController {
  constructor(
    private readonly platform: Platform,
    private readonly reads: Reads,
    private readonly streams: EventStreams,
  ) {}

  @Route({
    method: 'GET',
    path: '/v1/stays',
    access: ['read'],
    wards: 'limited',
    summary: 'List the open stays, urgent ones first and then by risk',
    query: staysQuery,
    response: pageOf(stayRowSchema),
    produces: { [EVENT_STREAM]: 'The page, and the whole page again whenever it changes.' },
  })
  listStays(
    @Asker() caller: Caller,
    @ValidQuery() query: z.infer<typeof staysQuery>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.streams.answer(reply, async () => {
      const page = await listStays(this.platform, { ...query, wards: caller.wards });
      await this.reads.list(
        caller.name,
        page.rows.map(({ stayId }) => stayId),
      );
      return page;
    });
  }

  @Route({
    method: 'GET',
    path: '/v1/stays/:caseId',
    access: ['read'],
    wards: 'limited',
    summary: "A stay's row, with its risk hour by hour and its deliberations",
    response: stayCourseSchema,
    produces: { [EVENT_STREAM]: 'The stay, and all of it again whenever it changes.' },
  })
  showStay(@Asker() caller: Caller, @Param('caseId') caseId: string, @Res() reply: FastifyReply): Promise<void> {
    return this.streams.answer(reply, async () => {
      const stay = await this.reads.withinWards(
        caller,
        caseId,
        () => showStay(this.platform, caseId),
        ({ stayId }) => stayId,
      );
      await this.reads.log(caller.name, 'show', [stay.stayId]);
      return stay;
    });
  }
}
