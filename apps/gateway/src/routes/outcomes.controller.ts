import { Controller, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { methodNote } from '#evaluation/pure';
import { evaluateRecorded } from '#outcome/host/evaluation';
import { recordedSections, type ShownEvaluation } from '#outcome/host/evaluation-tables';
import { acceptOutcomes, RECEIPT_STATUSES } from '#outcome/host/record';
import { readRecorded } from '#outcome/host/recorded';
import { statedOutcomesSchema } from '#outcome/rules';
import { Platform } from '#platform';
import type { Caller } from '../access/caller';
import { Asker, Route, ValidQuery, Who } from '../http/endpoint';
import { Reads } from './reads';
import { moment, text } from './schemas';

/** Fewer resamples than the command's, since the gateway answers nobody else meanwhile. */
const BOOTSTRAP = { resamples: 200, seed: 42 };

const receiptsSchema = z.object({
  outcomes: z.array(
    z.object({
      caseId: z.string(),
      status: z.enum(RECEIPT_STATUSES).describe('`erased`: nothing was stored, since the case was erased.'),
      outcomeId: z.uuid().optional().describe('The stream that holds all that was said of this outcome.'),
      waiting: z.boolean().optional().describe('The log has no such case yet.'),
    }),
  ),
});

const evaluationQuery = z.strictObject({ since: moment.optional(), until: moment.optional(), ward: text.optional() });
const evaluationSchema = z.looseObject({
  cases: z.int(),
  deaths: z.int(),
  auroc: z.number().nullable(),
  meanRisk: z.number().nullable(),
  observedOverExpected: z.number().nullable(),
  warnings: z.array(z.string()),
  method: z.string(),
  sections: z
    .array(z.object({ title: z.string(), notes: z.array(z.string()), rows: z.array(z.array(z.string())) }))
    .describe('The same figures as tables of text, each with its header first.'),
});

@Controller()
export class OutcomesController {
  constructor(
    private readonly platform: Platform,
    private readonly reads: Reads,
  ) {}

  @Route({
    method: 'POST',
    path: '/v1/outcomes',
    access: ['submit'],
    summary: 'Record whether one case or several died in hospital',
    description:
      'Answers once all are committed to the log. A later outcome for a case corrects the earlier one, and an ' +
      'outcome that comes before its case waits for it. A list with any fault is refused whole.',
    body: statedOutcomesSchema,
    status: 202,
    response: receiptsSchema,
  })
  addOutcomes(@Who() by: string, @Req() { body }: FastifyRequest): Promise<z.infer<typeof receiptsSchema>> {
    // Read as the topic's messages are, which names the place of a fault in a list.
    return acceptOutcomes(this.platform, (body as Buffer | undefined) ?? Buffer.alloc(0), { by });
  }

  @Route({
    method: 'GET',
    path: '/v1/outcomes/evaluation',
    access: ['read'],
    wards: 'limited',
    summary: 'Score the results that were served against the recorded outcomes',
    description: 'What `eval --recorded` writes, with its tables. It names no case, and calls no model.',
    query: evaluationQuery,
    response: evaluationSchema,
  })
  async evaluate(
    @Asker() caller: Caller,
    @ValidQuery() { since, until, ward }: z.infer<typeof evaluationQuery>,
  ): Promise<ShownEvaluation> {
    await this.reads.log(caller.name, 'evaluate');
    const wards = ward === undefined ? caller.wards : [ward].filter((it) => caller.wards?.includes(it) ?? true);
    const [from, to] = [since, until].map((time) => (time === undefined ? undefined : new Date(time)));
    const recorded = await readRecorded(this.platform, { since: from, until: to, wards });
    const evaluation = evaluateRecorded(recorded, { bootstrap: BOOTSTRAP });
    return { ...evaluation, method: methodNote(evaluation), sections: recordedSections(evaluation) };
  }
}
