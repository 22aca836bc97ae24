import { Controller, Param } from '@nestjs/common';
import { z } from 'zod';
import { ConflictError, InputError, reviewSchema } from '#engine';
import { Audit, Deliberations, type Result } from '#platform';
import { type Caller, LOCAL_CALLER } from '../access/caller';
import { Asker, Route, ValidBody } from '../http/endpoint';
import { Reads } from './reads';
import { acceptedSchema, resultSchema, text } from './schemas';

const forkBody = z.strictObject({
  set: z
    .array(z.string())
    .max(100)
    .optional()
    .describe("`KEY=VALUE`: an observation, one of the workflow's options, or `llm.model`."),
  preset: text.optional(),
  currentBundle: z.boolean().optional().describe("Take the gateway's bundle."),
  current: z.boolean().optional().describe("Take today's workflow version, prompts, models, bundle and corpus."),
});

const reviewBody = reviewSchema.extend({
  note: reviewSchema.shape.note.default(''),
  reviewer: reviewSchema.shape.reviewer
    .optional()
    .describe("Needed where keys are off. Otherwise the key's or the person's name is always recorded too."),
});

const answerBody = z.strictObject({
  step: z.string().min(1).describe('From `waitingOn` in the replay.'),
  result: z.unknown().nonoptional().describe('In a diagnosis, `{"answer": "..."}` or `{"end": true}`.'),
});

/** What adds to a deliberation. It takes a key that may both read and submit. */
@Controller()
export class ActionsController {
  constructor(
    private readonly deliberations: Deliberations,
    private readonly audit: Audit,
    private readonly reads: Reads,
  ) {}

  @Route({
    method: 'POST',
    path: '/v1/deliberations/:id/forks',
    access: ['read', 'submit'],
    wards: 'limited',
    summary: 'Run it again with a change',
    description: 'Requests that the change leaves alone reuse their recorded answers.',
    body: forkBody,
    status: 202,
    response: acceptedSchema,
  })
  async fork(
    @Asker() caller: Caller,
    @Param('id') reference: string,
    @ValidBody() change: z.infer<typeof forkBody>,
  ): Promise<z.infer<typeof acceptedSchema>> {
    const { id, created } = await this.audit.fork(await this.reads.resolve(caller, reference), change, caller.name);
    return { deliberationId: id, created };
  }

  @Route({
    method: 'POST',
    path: '/v1/deliberations/:id/reviews',
    access: ['read', 'submit'],
    wards: 'limited',
    summary: "Record a clinician's agreement or override",
    body: reviewBody,
    status: 201,
    response: resultSchema,
  })
  review(
    @Asker() caller: Caller,
    @Param('id') reference: string,
    @ValidBody() review: z.infer<typeof reviewBody>,
  ): Promise<Result> {
    return this.act(caller, 'review', reference, (id) =>
      this.audit.review(id, { ...review, reviewer: signature(caller.name, review.reviewer) }),
    );
  }

  @Route({
    method: 'POST',
    path: '/v1/deliberations/:id/retry',
    access: ['read', 'submit'],
    wards: 'limited',
    summary: 'Go on from the step that failed',
    status: 202,
    response: resultSchema,
  })
  retry(@Asker() caller: Caller, @Param('id') reference: string): Promise<Result> {
    return this.act(caller, 'retry', reference, async (id) => {
      if (!(await this.deliberations.retry(id))) throw new ConflictError(`Deliberation ${id} has not failed.`);
    });
  }

  @Route({
    method: 'POST',
    path: '/v1/deliberations/:id/answers',
    access: ['read', 'submit'],
    wards: 'limited',
    summary: 'Answer a step that waits for a person',
    body: answerBody,
    status: 202,
    response: resultSchema,
  })
  answer(
    @Asker() caller: Caller,
    @Param('id') reference: string,
    @ValidBody() { step, result }: z.infer<typeof answerBody>,
  ): Promise<Result> {
    return this.act(caller, 'answer', reference, (id) => this.deliberations.answer(id, step, result));
  }

  private async act(
    caller: Caller,
    action: string,
    reference: string,
    change: (id: string) => Promise<void>,
  ): Promise<Result> {
    const id = await this.reads.resolve(caller, reference);
    await change(id);
    await this.audit.logAccess(caller.name, action, [id]);
    return this.deliberations.result(id);
  }
}

/** A key cannot sign as someone else: a name that it states follows its own. */
function signature(who: string, stated: string | undefined): string {
  if (who !== LOCAL_CALLER.name) return stated === undefined || stated === who ? who : `${who}, for ${stated}`;
  if (stated === undefined) throw new InputError('Keys are off, so the body must name its reviewer.');
  return stated;
}
