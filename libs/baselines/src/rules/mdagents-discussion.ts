import { z, type ZodType } from 'zod';
import type { TemplateValues } from '#llm/pure';
import { all, ask, estimateSchema, foreseesDeath, prose, question } from './script';
import type { Conclusion, Estimate, Script } from './script';
import type { BaselineState } from './state';
import { caseText, estimateText, lines, quoted } from './wording';

const SEATS = ['Specialist 1', 'Specialist 2', 'Specialist 3'];
const MOST_TURNS = 5;

const recruitsSchema = z.object({
  specialists: z.array(z.object({ role: prose, expertise: prose })).length(SEATS.length),
});
const feedbackSchema = z.object({ feedback: z.array(prose).length(SEATS.length) });
const messageSchemas = SEATS.map((seat) => {
  const to = z.enum(SEATS.filter((other) => other !== seat));
  return z.object({ messages: z.array(z.object({ to, text: prose })).max(SEATS.length - 1) });
});

/** The conversation so far. */
class Discussion {
  /** Every word, for the moderator and the decision maker. */
  readonly said: string[];
  private readonly members: readonly string[];
  private readonly received: string[][] = SEATS.map(() => []);
  private answers: readonly string[] = [];

  constructor(
    private readonly state: BaselineState,
    { specialists }: z.infer<typeof recruitsSchema>,
  ) {
    this.members = specialists.map(({ role, expertise }, seat) => `${SEATS[seat]}, ${quoted(`${role}: ${expertise}`)}`);
    this.said = [...this.members];
  }

  *answer(round: number): Script<Estimate[]> {
    const prompt = round === 0 ? 'mdagents-first-answer' : 'mdagents-answer-again';
    const estimates = yield* this.askEach(`round${round}/answer`, round, prompt, () => estimateSchema);
    this.answers = estimates.map((estimate, seat) => estimateText(SEATS[seat]!, estimate));
    this.said.push(...this.answers);
    return estimates;
  }

  /** Turns of messages, until one is silent. False where nobody wrote at all. */
  *exchange(round: number): Script<boolean> {
    for (let turn = 1; turn <= MOST_TURNS; turn++) {
      const key = `round${round}/turn${turn}`;
      const sent = yield* this.askEach(key, round, 'mdagents-message', (seat) => messageSchemas[seat]!);
      if (sent.every(({ messages }) => messages.length === 0)) return turn > 1;
      sent.forEach(({ messages }, seat) => messages.forEach(({ to, text }) => this.deliver(SEATS[seat]!, to, text)));
    }
    return true;
  }

  *moderate(round: number): Script<void> {
    const { feedback } = yield* ask(this.state, {
      key: `round${round}/feedback`,
      by: 'Moderator',
      role: 'moderator',
      round,
      prompt: 'mdagents-feedback',
      values: () => ({ case: caseText(this.state), said: lines(this.said) }),
      schema: feedbackSchema,
    });
    feedback.forEach((text, seat) => this.deliver('Moderator', SEATS[seat]!, text));
  }

  private deliver(from: string, to: string, text: string): void {
    const line = `${from} to ${to}: ${quoted(text)}`;
    this.received[SEATS.indexOf(to)]!.push(line);
    this.said.push(line);
  }

  private askEach<Answer extends object>(
    key: string,
    round: number,
    prompt: string,
    schemaOf: (seat: number) => ZodType<Answer>,
  ): Script<Answer[]> {
    const valuesFor = (seat: number): TemplateValues => ({
      case: caseText(this.state),
      member: this.members[seat]!,
      members: lines(this.members),
      answers: lines(this.answers),
      received: lines(this.received[seat]!),
    });
    const questions = SEATS.map((by, seat) =>
      question(this.state, {
        key: `${key}/seat${seat + 1}`,
        by,
        role: 'clinician',
        round,
        prompt,
        values: () => valuesFor(seat),
        schema: schemaOf(seat),
      }),
    );
    return all(this.state, questions);
  }
}

/** A case of moderate complexity: three recruits answer, write to each other and answer again, until they agree. */
export function* discuss(state: BaselineState): Script<Omit<Conclusion, keyof Estimate> & { said: string[] }> {
  const recruits = yield* ask(state, {
    key: 'recruit',
    by: 'Recruiter',
    role: 'recruiter',
    prompt: 'mdagents-recruit',
    values: () => ({ case: caseText(state) }),
    schema: recruitsSchema,
  });
  const discussion = new Discussion(state, recruits);
  yield* discussion.answer(0);
  const { maxRound } = state.pinned.settings;
  let rounds = 0;
  while (rounds < maxRound) {
    rounds++;
    if (!(yield* discussion.exchange(rounds))) break;
    const verdicts = new Set((yield* discussion.answer(rounds)).map(foreseesDeath));
    if (verdicts.size === 1) break;
    if (rounds < maxRound) yield* discussion.moderate(rounds);
  }
  return { said: discussion.said, rounds, departments: recruits.specialists.map(({ role }) => role) };
}
