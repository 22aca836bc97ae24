import { Controller, Param, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { Audit, Deliberations, WorkflowRegistry, type Diff, type VerifyReport } from '#platform';
import type { Caller } from '../access/caller';
import { Asker, Route, ValidBody, ValidQuery, Who } from '../http/endpoint';
import { Reads } from './reads';
import { diffSchema, flag, text, verifyReportSchema } from './schemas';

const verifyQuery = z.strictObject({
  deep: flag.optional().describe('Also run the ONNX models again.'),
  key: z.base64().optional().describe("The public key that must have signed, as in an export's `publicKey`."),
});
type VerifyQuery = z.infer<typeof verifyQuery>;

const verifyLogQuery = verifyQuery.extend({
  incremental: flag.optional().describe('Only what was added since the log was last verified.'),
});

const exportQuery = z.strictObject({
  id: z.union([text, z.array(text).max(100)]).describe('Repeat it for several deliberations.'),
  format: z.enum(['json', 'html']).default('json'),
});

const exportFileSchema = z.looseObject({ format: z.string(), publicKey: z.string(), signature: z.string() });

@Controller()
export class AuditController {
  constructor(
    private readonly deliberations: Deliberations,
    private readonly audit: Audit,
    private readonly registry: WorkflowRegistry,
    private readonly reads: Reads,
  ) {}

  @Route({
    method: 'GET',
    path: '/v1/deliberations/:id/verify',
    access: ['read'],
    wards: 'limited',
    summary: 'Prove one deliberation',
    description: 'A record that does not verify still gives 200, with `ok` false and the first bad event.',
    query: verifyQuery,
    response: verifyReportSchema,
  })
  async verify(
    @Asker() caller: Caller,
    @Param('id') reference: string,
    @ValidQuery() options: VerifyQuery,
  ): Promise<VerifyReport> {
    return this.audit.verify({ ...options, ids: [await this.reads.open(caller, 'verify', reference)] });
  }

  @Route({
    method: 'GET',
    path: '/v1/verify',
    access: ['admin'],
    summary: 'Prove the whole log',
    query: verifyLogQuery,
    response: verifyReportSchema,
  })
  async verifyAll(@Who() who: string, @ValidQuery() options: z.infer<typeof verifyLogQuery>): Promise<VerifyReport> {
    await this.reads.log(who, 'verify');
    return this.audit.verify(options);
  }

  @Route({
    method: 'POST',
    path: '/v1/verify',
    access: ['read'],
    wards: 'none',
    summary: 'Prove an exported file',
    description:
      'Anyone can sign a file that is `ok`. Only `trusted` says that it comes from here, or from the key given.',
    query: verifyQuery,
    body: z.unknown().describe('The signed file that `/v1/export` gave.'),
    response: verifyReportSchema,
  })
  verifyFile(@ValidQuery() options: VerifyQuery, @ValidBody() file: unknown): Promise<VerifyReport> {
    return this.audit.verifyExport(file, options);
  }

  @Route({
    method: 'GET',
    path: '/v1/deliberations/:id/diff/:other',
    access: ['read'],
    wards: 'limited',
    summary: 'What differs between two deliberations',
    response: diffSchema,
  })
  async diff(@Asker() caller: Caller, @Param('id') first: string, @Param('other') second: string): Promise<Diff> {
    const { audit, reads } = this;
    return audit.diff(await reads.resolve(caller, first), await reads.resolve(caller, second), caller.name);
  }

  @Route({
    method: 'GET',
    path: '/v1/export',
    access: ['read'],
    wards: 'limited',
    summary: 'Export deliberations, as a signed file or a printable report',
    query: exportQuery,
    response: exportFileSchema,
    produces: { 'text/html': 'A self-contained report.' },
  })
  async export(
    @Asker() caller: Caller,
    @ValidQuery() { id, format }: z.infer<typeof exportQuery>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const ids = await Promise.all([id].flat().map((reference) => this.reads.resolve(caller, reference)));
    const content = format === 'json' ? await this.audit.export(ids, caller.name) : await this.report(ids, caller.name);
    await reply
      .type(format === 'json' ? 'application/json' : 'text/html; charset=utf-8')
      .header('content-disposition', `attachment; filename="consilium-${ids[0]!.slice(0, 8)}.${format}"`)
      .send(content);
  }

  private async report(ids: readonly string[], who: string): Promise<string> {
    const { htmlReport } = await import('#platform/report/html/index');
    const page = await htmlReport(
      { audit: this.audit, deliberations: this.deliberations, workflows: this.registry },
      ids,
    );
    await this.audit.logAccess(who, 'export', ids);
    return page;
  }
}
