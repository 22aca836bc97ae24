import { z } from 'zod';
import { discuss } from './mdagents-discussion';
import { recall } from './recall';
import { all, ask, estimateSchema, promptText, prose, question } from './script';
import type { Conclusion, Estimate, Script } from './script';
import type { BaselineState } from './state';
import { caseText, lines, quoted } from './wording';

export const EXAMPLES_SHOWN = 3;

const gradeSchema = z.object({ reason: prose, complexity: z.enum(['low', 'moderate', 'high']) });
const teamSchema = z.object({ goal: prose, lead: prose, assistants: z.array(prose).length(2) });
const teamsSchema = z.object({ initialAssessment: teamSchema, specialistTeam: teamSchema, finalReview: teamSchema });
const assignmentSchema = z.object({ investigations: z.array(prose).length(2) });
const findingsSchema = z.object({ findings: prose });
const reportSchema = z.object({ report: prose });

const TEAMS = [
  ['initialAssessment', 'Initial assessment'],
  ['specialistTeam', 'Specialist team'],
  ['finalReview', 'Final review'],
] as const;

function decide(state: BaselineState, said: readonly string[]): Script<Estimate> {
  return ask(state, {
    key: 'decision',
    by: 'Decision maker',
    role: 'decider',
    prompt: 'mdagents-decision',
    values: () => ({ case: caseText(state), said: lines(said) }),
    schema: estimateSchema,
  });
}

function* alone(state: BaselineState): Script<Conclusion> {
  const examples = yield* recall(state);
  const estimate = yield* ask(state, {
    key: 'alone',
    by: 'Clinician',
    role: 'clinician',
    prompt: 'mdagents-alone',
    values: () => ({
      examples:
        examples.join('\n\n') || promptText(state, 'invented-examples').split('\n\n', EXAMPLES_SHOWN).join('\n\n'),
      case: caseText(state),
    }),
    schema: estimateSchema,
  });
  return { ...estimate, rounds: 0, departments: [] };
}

function* inOneTeam(state: BaselineState): Script<Conclusion> {
  const { said, ...course } = yield* discuss(state);
  return { ...(yield* decide(state, said)), ...course };
}

function* inTeams(state: BaselineState): Script<Conclusion> {
  const teams = yield* ask(state, {
    key: 'recruit',
    by: 'Recruiter',
    role: 'recruiter',
    prompt: 'mdagents-recruit-teams',
    values: () => ({ case: caseText(state) }),
    schema: teamsSchema,
  });
  const reports: string[] = [];
  for (const [name, title] of TEAMS) {
    const { goal, lead, assistants } = teams[name];
    const earlier = lines(reports);
    const briefing = (member: string): Record<string, string> => ({
      case: caseText(state),
      reports: earlier,
      member: quoted(member),
      goal: quoted(goal),
    });
    const asLead = { by: `${title}, lead`, role: 'clinician' } as const;
    const { investigations } = yield* ask(state, {
      ...asLead,
      key: `${name}/assign`,
      prompt: 'mdagents-assign',
      values: () => ({ ...briefing(lead), assistants: assistants.map(quoted).join(' and ') }),
      schema: assignmentSchema,
    });
    const found = yield* all(
      state,
      assistants.map((assistant, index) =>
        question(state, {
          key: `${name}/assistant${index + 1}`,
          by: `${title}, assistant ${index + 1}`,
          role: 'clinician',
          prompt: 'mdagents-investigate',
          values: () => ({ ...briefing(assistant), investigation: quoted(investigations[index]!) }),
          schema: findingsSchema,
        }),
      ),
    );
    const { report } = yield* ask(state, {
      ...asLead,
      key: `${name}/report`,
      prompt: 'mdagents-report',
      values: () => ({ ...briefing(lead), findings: lines(found.map(({ findings }) => quoted(findings))) }),
      schema: reportSchema,
    });
    reports.push(`${title}: ${quoted(report)}`);
  }
  return { ...(yield* decide(state, reports)), rounds: 0, departments: TEAMS.map(([name]) => teams[name].lead) };
}

/** MDAgents (arXiv 2404.15155): a moderator's grade sends the case to one clinician, one team or three teams. */
export function* mdagents(state: BaselineState): Script<Conclusion> {
  const { complexity } = yield* ask(state, {
    key: 'grade',
    by: 'Moderator',
    role: 'moderator',
    prompt: 'mdagents-grade',
    values: () => ({ case: caseText(state) }),
    schema: gradeSchema,
  });
  return yield* { low: alone, moderate: inOneTeam, high: inTeams }[complexity](state);
}
