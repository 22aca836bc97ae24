import { z } from 'zod';
import { PURPOSES, reviewSchema } from '#engine';
import type { AccessRow, ErasureReport, Hold, ListRow, VerifyReport } from '#platform';
import { STANDINGS } from '#platform/audit/trust';
import { CURSOR } from '#platform/cursor';

// `satisfies` ties each schema to the type that the route returns, so the OpenAPI document cannot drift from it.

export const flag = z.stringbool({ truthy: ['true', '1'], falsy: ['false', '0'] });
/** An id or a name in a request. PostgreSQL cannot compare text that holds NUL. */
export const text = z
  .string()
  .min(1)
  .max(256)
  .regex(/^[^\0]*$/, 'must not hold NUL');
export const moment = z.iso.datetime({ offset: true }).describe('An ISO 8601 time with its zone.');
type PageFields = { limit: z.ZodOptional<z.ZodCoercedNumber>; cursor: z.ZodOptional<z.ZodString> };
export const pageFields = (cursor: RegExp = CURSOR): PageFields => ({
  limit: z.coerce.number().int().min(1).max(1000).optional().describe('Default 50.'),
  cursor: z
    .string()
    .regex(cursor, 'must be the nextCursor of a page')
    .optional()
    .describe('The `nextCursor` of the page before.'),
});
export const pageOf = (row: z.ZodType): z.ZodType =>
  z.object({ rows: z.array(row), nextCursor: z.string().optional() });

export const statusSchema = z.enum(['running', 'waiting', 'completed', 'failed', 'erased']);
const tokens = z.object({ prompt: z.number(), completion: z.number() });

export const acceptedSchema = z.object({
  deliberationId: z.uuid(),
  created: z.boolean().describe('False where the same deliberation existed already.'),
});

const standingFields = {
  revision: z.number().optional().describe("Set on a case's current result alone. It only grows."),
  supersededBy: z.uuid().optional().describe("The case's current result, or the stay that withdrew this one."),
  withdrawn: z.literal(true).optional().describe('The case has no current result now.'),
};

export const resultSchema = z
  .looseObject({
    caseId: z.string(),
    deliberationId: z.uuid(),
    status: z.enum([...statusSchema.options, 'archived']),
    archive: z
      .object({ file: z.string(), folder: z.string(), time: z.iso.datetime() })
      .optional()
      .describe('Where an archived deliberation went.'),
    forkOf: z.uuid().optional(),
    purpose: z.literal('evaluation').optional(),
    ...standingFields,
    delay: z
      .object({ cause: z.string(), since: z.iso.datetime() })
      .optional()
      .describe('Why a running deliberation is not getting on. It goes on by itself once the server answers.'),
    error: z.string().optional(),
  })
  .meta({
    id: 'Result',
    description:
      "The line that the workflow's command prints with `--format jsonl`. Each workflow adds its own fields.",
  });

export const rowSchema = z
  .object({
    deliberationId: z.uuid(),
    caseId: z.string().optional(),
    patientId: z.string().optional(),
    patientIdentifiers: z.array(z.object({ value: z.string(), authority: z.string() })).optional(),
    encounterId: z.string().optional(),
    workflow: z.string(),
    purpose: z.enum(PURPOSES),
    ...standingFields,
    status: statusSchema,
    forkOf: z.uuid().optional(),
    openedAt: z.iso.datetime(),
    updatedAt: z.iso.datetime(),
    events: z.number(),
    headline: z.string().optional(),
    risk: z.number().optional(),
    dissent: z.boolean().optional(),
    departments: z.array(z.string()).optional(),
    rounds: z.number().optional(),
    panel: z.string().optional(),
    ward: z.string().optional(),
    tokens,
    cost: z.number(),
    review: reviewSchema.shape.decision.optional(),
  })
  .meta({ id: 'ListRow' }) satisfies z.ZodType<ListRow>;

export const eventSchema = z
  .object({
    sequence: z.number(),
    type: z.string(),
    time: z.iso.datetime(),
    key: z.string().nullable(),
    data: z.unknown().describe('Null once erased.'),
  })
  .meta({ id: 'Event' });

export const snapshotSchema = z
  .object({
    id: z.uuid(),
    workflow: z.string(),
    version: z.number(),
    subject: z.object({ caseId: z.string(), patientId: z.string().optional(), encounterId: z.string().optional() }),
    forkOf: z.uuid().optional(),
    canFork: z.boolean().describe('Whether its workflow takes what-if forks.'),
    sequence: z.number().describe('The last event that is folded in.'),
    status: statusSchema,
    usage: tokens.extend({ cost: z.number(), calls: z.number() }),
    failure: z.object({ step: z.string(), stage: z.string(), cause: z.string() }).optional(),
    reviews: z.array(reviewSchema.extend({ time: z.iso.datetime() })).readonly(),
    waitingOn: z.array(z.object({ step: z.string(), request: z.unknown() })).readonly(),
    pins: z.record(z.string(), z.string()).describe('The digest of each pinned value.'),
    settings: z.unknown(),
    result: resultSchema,
    state: z
      .unknown()
      .describe("The workflow's own state. It is internal, and may change with the workflow's version."),
  })
  .meta({ id: 'Snapshot' });

const blockSchema = z.looseObject({
  kind: z.string().describe('`text`, `warning`, `bar` or `chart`. Later releases may add kinds.'),
  text: z.string().optional(),
  label: z.string().optional(),
  deliberationId: z.uuid().optional().describe('Another deliberation that the text speaks of.'),
});

export const reportSchema = z
  .object({
    title: z.string(),
    sections: z.array(z.object({ heading: z.string().optional(), blocks: z.array(blockSchema) })),
    footnotes: z.array(z.string()),
  })
  .meta({ id: 'Report' });

export const verifyReportSchema = z
  .object({
    ok: z.boolean().describe('Nothing was found amiss. It does not say who made the record: see `trusted`.'),
    trusted: z.boolean().describe('A key of this installation, or the one given, signed the file or the checkpoints.'),
    signer: z
      .object({ publicKey: z.string(), fingerprint: z.string(), standing: z.enum(STANDINGS) })
      .optional()
      .describe('Absent where no valid signature was found.'),
    wording: z
      .object({
        tone: z.enum(['good', 'info', 'warn', 'danger']),
        verdict: z.string(),
        checked: z.string(),
        signed: z.string(),
      })
      .describe('The verdict, what was checked and whose key signed it, in words to show.'),
    derived: z.number(),
    erased: z.number(),
    archived: z.number(),
    archiveFiles: z.number().describe('The archives that were read: those in `audit.archiveDirs`.'),
    notCheckpointed: z.number(),
    events: z.number(),
    checkpoints: z.number(),
    rerun: z.number(),
    problems: z.array(
      z.object({ deliberationId: z.string().optional(), sequence: z.number().optional(), difference: z.string() }),
    ),
    problemCount: z.number(),
    notes: z.array(z.string()),
  })
  .meta({ id: 'Verification' }) satisfies z.ZodType<VerifyReport>;

const differences = z.array(
  z.object({ path: z.string(), before: z.unknown().optional(), after: z.unknown().optional() }),
);
const steps = z.array(z.string());

export const diffSchema = z
  .object({
    before: resultSchema,
    after: resultSchema,
    input: differences,
    pinned: differences,
    result: differences,
    steps: z.object({ same: steps, changed: steps, dropped: steps }),
  })
  .meta({ id: 'Diff' });

export const erasureSchema = z.object({
  patient: z
    .object({ reference: z.string(), identifiers: z.array(z.string()) })
    .optional()
    .describe('Whose records they are. `reference` names that patient and no other.'),
  caseIds: z.array(z.string()),
  deliberationIds: z.array(z.uuid()),
  archives: z.object({
    reached: z.array(z.string()).describe('Those in `audit.archiveDirs`.'),
    unreached: z.array(z.object({ file: z.string(), reason: z.string() })),
  }),
  beyondReach: z.array(z.string()).describe('Where copies may remain.'),
}) satisfies z.ZodType<ErasureReport>;

export const holdSchema = z.object({
  caseId: z.string().optional().describe("Absent where all of a patient's cases are held."),
  patientId: z.string().optional(),
  placedAt: z.iso.datetime(),
  placedBy: z.string(),
  reason: z.string().optional(),
}) satisfies z.ZodType<Hold>;

const accessedSchema = z.object({
  deliberationId: z.uuid(),
  caseId: z.string().optional().describe('Absent once it is erased.'),
  patientId: z.string().optional(),
});

export const accessSchema = z.object({
  time: z.iso.datetime(),
  actor: z.string(),
  action: z.string(),
  ...accessedSchema.partial().shape,
  listed: z.array(accessedSchema).optional().describe('The rows that a list showed, as far as they fit the filter.'),
  refused: z.number().optional().describe('The status with which the request was refused.'),
}) satisfies z.ZodType<AccessRow>;
