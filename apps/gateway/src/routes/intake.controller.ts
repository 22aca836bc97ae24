import { Controller, Headers, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { InputError, mapConcurrently } from '#engine';
import { Platform, type UploadedFile } from '#platform';
import { requireStorable } from '#platform/deliberations';
import { telemetry } from '#platform/monitoring/telemetry';
import { SOURCE_HEADER } from '#stay/host/watch/settings';
import type { Caller } from '../access/caller';
import { Asker, Route, ValidBody, ValidQuery } from '../http/endpoint';
import { Refusal } from '../http/problem';
import { acceptedSchema, text } from './schemas';

const STORED_AT_ONCE = 32;

const casesQuery = z.strictObject({ workflow: text.optional().describe('Default `mortality`.') });
const acceptedCaseSchema = acceptedSchema.extend({ caseId: z.string() });
const acceptedCasesSchema = acceptedCaseSchema.partial().extend({ deliberations: z.array(acceptedCaseSchema) });
const acceptedUploadSchema = z.object({
  deliberations: z.array(acceptedCaseSchema.extend({ place: z.string(), warnings: z.array(z.string()).readonly() })),
  refusals: z.array(z.object({ caseId: z.string().optional(), place: z.string(), cause: z.string() })).readonly(),
  notices: z.array(z.string()).readonly(),
});
const acceptedFragmentSchema = z.object({
  stays: z
    .array(z.object({ caseId: z.string(), stayId: z.uuid(), warnings: z.array(z.string()).readonly() }))
    .readonly(),
});

export type AcceptedCases = z.infer<typeof acceptedCasesSchema>;

@Controller()
export class IntakeController {
  constructor(private readonly platform: Platform) {}

  @Route({
    method: 'POST',
    path: '/v1/cases',
    access: ['submit'],
    wards: 'limited',
    summary: 'Submit one case or several',
    description:
      'Answers once every case is committed to the log. Sending a case again is safe: it names the same deliberation. ' +
      'For a single case, its fields also stand at the top level, and Location names its deliberation.',
    query: casesQuery,
    body: 'message',
    status: 202,
    response: acceptedCasesSchema,
  })
  async submitCases(
    @Asker() caller: Caller,
    @ValidQuery() { workflow = this.platform.workflows.defaultName }: z.infer<typeof casesQuery>,
    @ValidBody() body: Buffer,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<AcceptedCases> {
    const deliberations = await this.countingRefusals(() =>
      this.store(workflow, body, caller, reply.request.headers.traceparent?.toString()),
    );
    const [only] = deliberations.length === 1 ? deliberations : [];
    if (only) reply.header('location', `deliberations/${only.deliberationId}`);
    return { ...only, deliberations };
  }

  @Route({
    method: 'POST',
    path: '/v1/uploads',
    access: ['submit'],
    wards: 'limited',
    summary: 'Submit files, to be read as the command line reads them',
    description:
      'The files are read together and under their names. A name with a slash is that of a file in a folder. ' +
      'A case that cannot be read is listed under `refusals`, and does not stop the others.',
    body: 'files',
    status: 202,
    response: acceptedUploadSchema,
  })
  async submitFiles(
    @Asker() caller: Caller,
    @ValidBody() files: UploadedFile[],
  ): Promise<z.infer<typeof acceptedUploadSchema>> {
    const { workflows } = this.platform;
    const workflow = workflows.defaultName;
    const vet = this.vetting(workflow, caller);
    const read = await this.countingRefusals(async () =>
      workflows.get(workflow).readUpload?.(files, this.platform, { vet }),
    );
    if (!read) throw new InputError(`The ${workflow} workflow takes no files.`);
    await vet(read.cases.map(({ input }) => input));
    const { flow } = await this.platform.use(telemetry);
    read.refusals.forEach(() => flow.rejected({ source: 'http' }));
    const submissions = mapConcurrently(read.cases, STORED_AT_ONCE, async ({ input, place, warnings }) => ({
      ...(await this.submit(workflow, input, caller.name)),
      ...{ place, warnings },
    }));
    const deliberations = [];
    for await (const submitted of submissions) deliberations.push(submitted);
    return { deliberations, refusals: read.refusals, notices: read.notices };
  }

  @Route({
    method: 'POST',
    path: '/v1/observations',
    access: ['submit'],
    summary: 'Add a fragment to a running stay',
    description:
      'Takes native JSON, FHIR R4 or HL7 v2. Fragments may come late, twice or out of order. ' +
      'The header Consilium-Source may name one of `feed.sources`, under which the message is then counted.',
    body: 'message',
    status: 202,
    response: acceptedFragmentSchema,
  })
  async submitObservations(
    @ValidBody() bytes: Buffer,
    @Headers(SOURCE_HEADER) named?: string,
  ): Promise<z.infer<typeof acceptedFragmentSchema>> {
    const { acceptWatched } = await import('#stay/host/watch/feed-watch');
    return this.countingRefusals(() => acceptWatched(this.platform, { way: 'http', named, bytes }));
  }

  private async store(
    workflow: string,
    body: Buffer,
    caller: Caller,
    traceparent?: string,
  ): Promise<AcceptedCases['deliberations']> {
    const vet = this.vetting(workflow, caller);
    const inputs = await this.platform.workflows.get(workflow).readMessage?.(body, this.platform, { vet });
    if (!inputs) throw new InputError(`The ${workflow} workflow takes no cases by this route.`);
    await vet(inputs);
    const accepted = [];
    const submissions = mapConcurrently(inputs, STORED_AT_ONCE, (input) =>
      this.submit(workflow, input, caller.name, traceparent),
    );
    for await (const submitted of submissions) accepted.push(submitted);
    return accepted;
  }

  /** Only a workflow that records something while it reads asks for the check. Each case is checked once either way. */
  private vetting(workflow: string, { wards }: Caller): (inputs: readonly unknown[]) => Promise<void> {
    const vetted = new Set<unknown>();
    return async (inputs) => {
      if (!wards) return;
      for (const input of inputs.filter((it) => !vetted.has(it))) {
        await this.requireOwnWard(workflow, input, wards);
        vetted.add(input);
      }
    };
  }

  /** A case that is sent again takes the place of its current result, so that too must be in the caller's wards. */
  private async requireOwnWard(workflow: string, input: unknown, wards: readonly string[]): Promise<void> {
    const { workflows } = this.platform;
    const { directory } = await this.platform.log();
    const { caseId } = requireStorable(workflows.current(workflow).subject(input));
    const ward = workflows.get(workflow).wardOf?.(input);
    const standing = await directory.latestOfCase(caseId, workflows.deliberatingNames);
    const isOwn =
      ward !== undefined && wards.includes(ward) && (!standing || (await directory.isInWards(standing, wards)));
    if (!isOwn)
      throw new Refusal(403, `Case '${caseId}' is not of your wards (${wards.join(', ')}), so no case was taken.`);
  }

  private async submit(
    workflow: string,
    input: unknown,
    by: string,
    traceparent?: string,
  ): Promise<z.infer<typeof acceptedCaseSchema>> {
    const { workflows, deliberations } = this.platform;
    const { id, created } = await deliberations.submit(workflow, input, { by, traceparent });
    return { deliberationId: id, caseId: workflows.current(workflow).subject(input).caseId, created };
  }

  private async countingRefusals<Answer>(accept: () => Promise<Answer>): Promise<Answer> {
    try {
      return await accept();
    } catch (error) {
      if (error instanceof InputError) (await this.platform.use(telemetry)).flow.rejected({ source: 'http' });
      throw error;
    }
  }
}
