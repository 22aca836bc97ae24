import { z } from 'zod';
import { recall } from './recall';
import type { Entry } from './requests';
import { all, ask, estimateSchema, foreseesDeath, promptText, prose, question } from './script';
import type { Conclusion, Script } from './script';
import type { BaselineState } from './state';
import { briefText, caseText, cueText, estimateText, lines, outcomeText, quoted } from './wording';

// prettier-ignore
const SPECIALTIES = [
  'internal medicine', 'general surgery', 'paediatrics', 'obstetrics-gynaecology', 'radiology', 'neurology',
  'pathology', 'pharmacy',
] as const;
const RECALLED_FROM_EACH_STORE = 2;
const SUMMARIES_SHOWN = 2;

const triageSchema = z.object({
  reason: prose,
  specialists: z
    .array(z.enum(SPECIALTIES))
    .min(3)
    .refine((chosen) => new Set(chosen).size === chosen.length, 'names a specialty twice'),
});
const summarySchema = z.object({
  agreements: prose,
  conflicts: prose,
  uniquePoints: prose,
  synthesis: prose,
  experienceUsed: prose,
});
const reviewSchema = z.object({ reason: prose, converged: z.boolean(), probability: estimateSchema.shape.probability });
const correctSchema = z.object({ reasoning: prose });
const mistakeSchema = z.object({ firstHypothesis: prose, analysis: prose, conclusion: prose, lesson: prose });

/** In the order of the schema, since the log sorts an answer's keys. */
function fieldsText(schema: z.ZodObject, answer: Readonly<Record<string, string>>): string {
  return lines(Object.keys(schema.shape).map((name) => `${name}: ${quoted(answer[name]!)}`));
}

function* consult(state: BaselineState, experience: readonly string[]): Script<[Conclusion, summaries: string[]]> {
  const { specialists } = yield* ask(state, {
    key: 'triage',
    by: 'Triage',
    role: 'triage',
    prompt: 'mdteamgpt-triage',
    values: () => ({ case: caseText(state), specialties: SPECIALTIES.join(', ') }),
    schema: triageSchema,
  });
  const summaries: string[] = [];
  for (let round = 1; ; round++) {
    const estimates = yield* all(
      state,
      specialists.map((specialty, seat) =>
        question(state, {
          key: `round${round}/seat${seat + 1}`,
          by: `Specialist in ${specialty}`,
          role: 'clinician',
          round,
          prompt: round === 1 ? 'mdteamgpt-first-answer' : 'mdteamgpt-answer-again',
          values: () => ({
            case: caseText(state),
            specialty,
            experience: experience.join('\n\n') || 'none',
            summaries: summaries.slice(-SUMMARIES_SHOWN).join('\n\n'),
          }),
          schema: estimateSchema,
        }),
      ),
    );
    const digest = yield* ask(state, {
      key: `round${round}/summary`,
      by: 'Lead',
      role: 'lead',
      round,
      prompt: 'mdteamgpt-summary',
      values: () => ({ answers: lines(estimates.map((estimate, seat) => estimateText(specialists[seat]!, estimate))) }),
      schema: summarySchema,
    });
    const probabilities = estimates.map(({ probability }, seat) => `${specialists[seat]} ${probability}`).join(', ');
    const summary = `Round ${round}\n${fieldsText(summarySchema, digest)}\nprobabilities: ${probabilities}`;
    summaries.push(summary);
    const { converged, ...estimate } = yield* ask(state, {
      key: `round${round}/review`,
      by: 'Safety reviewer',
      role: 'reviewer',
      round,
      prompt: 'mdteamgpt-review',
      values: () => ({ summary }),
      schema: reviewSchema,
    });
    if (converged || round >= state.pinned.settings.maxRound)
      return [{ ...estimate, rounds: round, departments: specialists }, summaries];
  }
}

/** MDTeamGPT (arXiv 2503.13856): specialists, a lead and a safety reviewer, with the lessons of earlier cases. */
export function* mdteamgpt(state: BaselineState): Script<Conclusion> {
  const experience = yield* recall(state, { cue: cueText(state), count: RECALLED_FROM_EACH_STORE });
  return (yield* consult(state, experience))[0];
}

/** Consults a training stay. Only then is a reviewer told the outcome, to write the entry. */
export function* learn(state: BaselineState, died: boolean): Script<Entry> {
  const [conclusion, summaries] = yield* consult(state, []);
  const store = foreseesDeath(conclusion) === died ? 'correct' : 'mistakes';
  const schema: z.ZodObject<Record<string, z.ZodString>> = store === 'correct' ? correctSchema : mistakeSchema;
  const outcome = outcomeText(died);
  const review = yield* ask(state, {
    key: 'lesson',
    by: 'Reviewer',
    role: 'reviewer',
    prompt: `mdteamgpt-learn-${store}`,
    values: () => ({
      case: caseText(state),
      summaries: summaries.join('\n\n'),
      answer: estimateText('The team', conclusion),
      outcome,
    }),
    schema,
  });
  const text = promptText(state, `mdteamgpt-entry-${store}`, {
    case: briefText(state),
    probability: conclusion.probability,
    outcome,
    review: fieldsText(schema, review),
  });
  return { store, cue: cueText(state), text };
}
