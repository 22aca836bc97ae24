import { z } from 'zod';
import type { ClinicalCase, Ending } from '#ehr/pure';
import { decodeText, InputError, isRecord, TooLargeError } from '#engine';
import { withReport, type OutcomeState } from './state';

const MOST_AT_ONCE = 10_000;

const text = z
  .string()
  .trim()
  .min(1)
  .max(256)
  .regex(/^\P{Cc}*$/u, 'must hold no control character');
const id = z.union([text, z.int()], 'must be a text of 1 to 256 characters, or a whole number');

/** An outcome as the route and the topic take it. */
const statedOutcomeSchema = z
  .strictObject({
    caseId: id,
    died: z
      .union([z.boolean(), z.literal([0, 1])], 'must be true or false')
      .optional()
      .describe('Death in hospital. Leaving the ICU alive is not yet survival.'),
    withdrawn: z.literal(true).optional().describe('In place of `died`: the case has no known outcome after all.'),
    at: z.iso
      .datetime({ offset: true, local: true })
      .optional()
      .describe('When the patient died, or left the hospital.'),
    patientId: id.optional().describe('Needed where two patients share the case id.'),
  })
  .refine(({ died, withdrawn }) => (died === undefined) !== (withdrawn === undefined), {
    path: ['died'],
    message: 'must be true or false, unless withdrawn is given in its place',
  });
export type StatedOutcome = z.infer<typeof statedOutcomeSchema>;

export const statedOutcomesSchema = z.union([statedOutcomeSchema, z.array(statedOutcomeSchema).max(MOST_AT_ONCE)]);

/** Avro cannot leave a field out, and a table's row seldom does. They say null, or that it is not withdrawn. */
function withoutUnset(item: unknown): unknown {
  const isSet = ([name, value]: [string, unknown]): boolean =>
    value !== null && (name !== 'withdrawn' || value !== false);
  return isRecord(item) ? Object.fromEntries(Object.entries(item).filter(isSet)) : item;
}

/** One outcome or a list, taken whole or not at all. Any fault throws `InputError`. */
export function readStatedOutcomes(bytes: Uint8Array): StatedOutcome[] {
  let json: unknown;
  try {
    json = JSON.parse(decodeText(bytes));
  } catch {
    throw new InputError('The message is not JSON. Send {"caseId": "a-17", "died": true}, or a list of such');
  }
  const items = [json].flat();
  if (items.length > MOST_AT_ONCE) throw new TooLargeError(`The message holds more than ${MOST_AT_ONCE} outcomes`);
  return items.map((item, index) => {
    const { data, error } = statedOutcomeSchema.safeParse(withoutUnset(item));
    if (data) return data;
    const { path, message } = error.issues[0]!;
    const place = [Array.isArray(json) ? `Outcome ${index + 1}` : 'The outcome', ...path.map(String)].join(', ');
    throw new InputError(`${place}: ${message.slice(0, 200)}`);
  });
}

/** The outcome that stands after all that a file says of a case's end, if any does. */
export function statedOutcomeOf(
  { caseId, patientId }: ClinicalCase,
  endings: readonly Ending[] = [],
): StatedOutcome | undefined {
  const { outcome } = endings.reduce<OutcomeState>((state, ending) => withReport(state, { ...ending, receivedAt: 0 }), {
    caseId,
    names: {},
    reports: [],
  });
  const at = outcome?.at === undefined ? undefined : new Date(outcome.at).toISOString();
  return outcome && { caseId, patientId, died: outcome.died, at };
}

/** A time with no zone is counted as if its clock showed UTC, as the readers count it. */
export const timeOf = (iso: string): number => Date.parse(/(Z|[+-]\d\d:\d\d)$/.test(iso) ? iso : `${iso}Z`);
