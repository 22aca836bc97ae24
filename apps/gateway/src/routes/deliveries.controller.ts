import { Controller } from '@nestjs/common';
import { z } from 'zod';
import { DELIVERY_KINDS, OWED_STATES, type OwedDelivery } from '#event-log';
import { Host } from '#platform';
import { listDeliveries, MOST_LISTED, resendDeliveries } from '#stay/outlets/backlog';
import { OUTLET_NAMES } from '#stay/outlets/declarations';
import { Route, ValidBody, ValidQuery, Who } from '../http/endpoint';

const filterSchema = z.strictObject({ outlet: z.enum(OUTLET_NAMES), state: z.enum(OWED_STATES) }).partial();
const resendBody = filterSchema.extend({ ids: z.array(z.guid()).min(1).max(MOST_LISTED).optional() });

const deliverySchema = z.object({
  id: z.uuid(),
  outlet: z.string(),
  kind: z.enum(DELIVERY_KINDS),
  state: z.enum(OWED_STATES),
  caseId: z.string(),
  deliberationId: z.uuid().describe('The deliberation or stay that brought the news.'),
  since: z.iso.datetime(),
  attempts: z.number(),
  cause: z.string().optional().describe('Why the last attempt failed.'),
}) satisfies z.ZodType<OwedDelivery>;

@Controller()
export class DeliveriesController {
  constructor(private readonly host: Host) {}

  @Route({
    method: 'GET',
    path: '/v1/deliveries',
    access: ['admin'],
    summary: 'List what the webhook and the FHIR server have refused, or have yet to take',
    description: `At most ${MOST_LISTED}: those that were refused, and then the oldest.`,
    query: filterSchema,
    response: z.object({ rows: z.array(deliverySchema) }),
  })
  async listDeliveries(
    @Who() who: string,
    @ValidQuery() filter: z.infer<typeof filterSchema>,
  ): Promise<{ rows: OwedDelivery[] }> {
    return { rows: await listDeliveries(this.host, filter, who) };
  }

  @Route({
    method: 'POST',
    path: '/v1/deliveries/resend',
    access: ['admin'],
    summary: 'Try deliveries again at once',
    description: "All that fit the body. Each sends what is its case's current result by then.",
    body: resendBody,
    status: 202,
    response: z.object({ resent: z.number() }),
  })
  async resendDeliveries(
    @Who() who: string,
    @ValidBody() filter: z.infer<typeof resendBody>,
  ): Promise<{ resent: number }> {
    return { resent: await resendDeliveries(this.host, filter, who) };
  }
}
