import { Controller, Param } from '@nestjs/common';
import { z } from 'zod';
import { InputError, NotFoundError } from '#engine';
import { Audit, type ErasureReport, type ErasureTarget, type Hold } from '#platform';
import { Route, ValidBody, ValidQuery, Who } from '../http/endpoint';
import { accessSchema, erasureSchema, holdSchema, pageFields, pageOf, text } from './schemas';

const targetSchema = z.strictObject({
  caseId: text.optional(),
  patientId: text.optional().describe("All of the patient's cases. `AUTHORITY|VALUE` tells apart two who share an id."),
  deliberationId: z
    .guid()
    .optional()
    .describe("This deliberation's case, but nothing of another patient who shares its id."),
});
const erasureBody = targetSchema.extend({
  confirm: z
    .boolean()
    .default(false)
    .describe('Without it, nothing is erased and the answer says what would be, and whose.'),
});
const holdBody = z.strictObject({ reason: z.string().max(1000).optional() });
const holdChangeSchema = z.object({ changed: z.boolean().describe('False where the case was in that state already.') });
const accessQuery = z.strictObject({
  deliberationId: z.guid().optional().describe('With its forks.'),
  caseId: text.optional(),
  patientId: text.optional().describe('Everyone who has seen anything of this patient.'),
  actor: text.optional().describe("What this person or system has seen: a key's name, `sso:NAME` or `cli:USER`."),
  ...pageFields(),
});

/** Erasure, legal holds and the access log. */
@Controller()
export class GovernanceController {
  constructor(private readonly audit: Audit) {}

  @Route({
    method: 'POST',
    path: '/v1/erasures',
    access: ['admin'],
    summary: 'Erase a case or a patient',
    description: 'A legal hold gives 409, and so does an id that fits two patients.',
    body: erasureBody,
    response: erasureSchema.extend({ erased: z.boolean() }),
  })
  async erase(
    @Who() who: string,
    @ValidBody() { confirm, ...ids }: z.infer<typeof erasureBody>,
  ): Promise<ErasureReport & { erased: boolean }> {
    const { audit } = this;
    const target = requireOne(ids);
    return { erased: confirm, ...(await (confirm ? audit.erase(target, who) : audit.planErasure(target, who))) };
  }

  @Route({
    method: 'GET',
    path: '/v1/holds',
    access: ['admin'],
    summary: 'List legal holds, or those that keep a case or a patient from being erased',
    query: targetSchema,
    response: z.object({ holds: z.array(holdSchema) }),
  })
  async holds(@ValidQuery() target: ErasureTarget): Promise<{ holds: Hold[] }> {
    return { holds: await this.audit.holds(Object.keys(target).length > 0 ? requireHeld(target) : undefined) };
  }

  @Route({
    method: 'PUT',
    path: '/v1/holds',
    access: ['admin'],
    summary: 'Place a legal hold on a case or a patient',
    description: 'It also takes a case id that cannot stand in a path, such as `..`.',
    query: targetSchema,
    body: holdBody,
    response: holdChangeSchema,
  })
  async holdTarget(
    @Who() who: string,
    @ValidQuery() target: ErasureTarget,
    @ValidBody() { reason }: z.infer<typeof holdBody>,
  ): Promise<{ changed: boolean }> {
    return { changed: await this.audit.hold(requireHeld(target), { reason }, who) };
  }

  @Route({
    method: 'DELETE',
    path: '/v1/holds',
    access: ['admin'],
    summary: 'Release the legal hold on a case or a patient',
    query: targetSchema,
    response: holdChangeSchema,
  })
  async releaseTarget(@Who() who: string, @ValidQuery() target: ErasureTarget): Promise<{ changed: boolean }> {
    return { changed: await this.audit.hold(requireHeld(target), { release: true }, who) };
  }

  @Route({
    method: 'PUT',
    path: '/v1/holds/:caseId',
    access: ['admin'],
    summary: 'Place a legal hold',
    body: holdBody,
    response: holdChangeSchema,
  })
  async hold(
    @Who() who: string,
    @Param('caseId') caseId: string,
    @ValidBody() { reason }: z.infer<typeof holdBody>,
  ): Promise<{ changed: boolean }> {
    return { changed: await this.audit.hold(requireText(caseId), { reason }, who) };
  }

  @Route({
    method: 'DELETE',
    path: '/v1/holds/:caseId',
    access: ['admin'],
    summary: 'Release a legal hold',
    response: holdChangeSchema,
  })
  async release(@Who() who: string, @Param('caseId') caseId: string): Promise<{ changed: boolean }> {
    return { changed: await this.audit.hold(requireText(caseId), { release: true }, who) };
  }

  @Route({
    method: 'GET',
    path: '/v1/accesses',
    access: ['admin'],
    summary: 'Who read, listed or exported what, and when',
    query: accessQuery,
    response: pageOf(accessSchema),
  })
  accesses(@ValidQuery() query: z.infer<typeof accessQuery>): ReturnType<Audit['accesses']> {
    return this.audit.accesses(query);
  }
}

function requireText(caseId: string): string {
  if (!text.safeParse(caseId).success) throw new NotFoundError('No case has such an id.');
  return caseId;
}

function requireOne(target: ErasureTarget): ErasureTarget {
  if (Object.keys(target).length !== 1) throw new InputError('Give either caseId, patientId or deliberationId.');
  return target;
}

/** A hold may be on one patient's part of a case id, and is lifted by the same two ids. */
function requireHeld(target: ErasureTarget): ErasureTarget {
  return target.caseId && target.patientId && !target.deliberationId ? target : requireOne(target);
}
