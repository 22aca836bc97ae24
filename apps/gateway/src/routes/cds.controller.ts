import { Controller, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Platform, sectionOf } from '#platform';
import { telemetry } from '#platform/monitoring/telemetry';
import { cardsFor } from '#stay/outlets/cds/cards';
import { recordFeedback } from '#stay/outlets/cds/feedback';
import {
  callSchema,
  cardSchema,
  chartOf,
  discoverySchema,
  feedbackSchema,
  SERVICE,
  type Call,
  type Card,
} from '#stay/outlets/cds/protocol';
import { OUTLET_SETTINGS } from '#stay/outlets/settings';
import type { Caller } from '../access/caller';
import { CDS_SERVICES } from '../access/ehr-tokens';
import { Asker, Route, ValidBody } from '../http/endpoint';
import { Reads } from './reads';

const TAKES_TOKEN = "In place of a key it takes the EHR's signed token, once `cds.issuer` is set.";

@Controller()
export class CdsController {
  constructor(
    private readonly platform: Platform,
    private readonly reads: Reads,
  ) {}

  @Route({
    method: 'GET',
    path: CDS_SERVICES,
    access: ['read'],
    wards: 'none',
    summary: 'List the CDS Hooks services',
    description: TAKES_TOKEN,
    response: discoverySchema,
  })
  listCdsServices(): z.infer<typeof discoverySchema> {
    return { services: [SERVICE] };
  }

  @Route({
    method: 'POST',
    path: `${CDS_SERVICES}/${SERVICE.id}`,
    access: ['read'],
    wards: 'limited',
    summary: 'The CDS Hooks card for the patient whose chart is open',
    description: TAKES_TOKEN,
    body: callSchema,
    response: z.object({ cards: z.array(cardSchema) }),
  })
  async showCards(
    @Asker() { name: who, wards }: Caller,
    @ValidBody() call: Call,
    @Req() request: FastifyRequest,
  ): Promise<{ cards: readonly Card[] }> {
    const startedAt = performance.now();
    const { outlets: metrics } = await this.platform.use(telemetry);
    const { publicUrl = `${request.protocol}://${request.host}` } = sectionOf(this.platform.settings, OUTLET_SETTINGS);
    const { userId } = call.context;
    let outcome = 'failed';
    try {
      const { cards, shown, isAmbiguous } = await cardsFor(this.platform, chartOf(call), {
        gatewayUrl: publicUrl,
        wards,
      });
      if (shown.length > 0) await this.reads.log(userId ? `${who}, for ${userId}` : who, 'cds card', shown);
      outcome = isAmbiguous ? 'ambiguous' : cards.length > 0 ? 'card' : 'none';
      return { cards };
    } finally {
      metrics.cards({ outcome }, (performance.now() - startedAt) / 1000);
    }
  }

  @Route({
    method: 'POST',
    path: `${CDS_SERVICES}/${SERVICE.id}/feedback`,
    access: ['read', 'submit'],
    wards: 'limited',
    summary: 'Record that cards were accepted or overridden, as reviews',
    description: TAKES_TOKEN,
    body: feedbackSchema,
    response: z.object({}),
  })
  async takeFeedback(
    @Asker() caller: Caller,
    @ValidBody() { feedback }: z.infer<typeof feedbackSchema>,
  ): Promise<object> {
    const { outlets: metrics } = await this.platform.use(telemetry);
    await recordFeedback(this.platform, feedback, caller, ({ outcome }) => metrics.feedback({ outcome }));
    return {};
  }
}
