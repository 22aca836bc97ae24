import type { Profile } from '#ehr/pure';
import { EFFECT_RECORDED, type EffectRecord, type RecordedEvent } from '#engine';
import { mean } from '#evaluation/pure';
import { CHAT, type ChatRequest, type ChatResult } from '#llm/pure';
import { DOCTOR, type MortalityState, type Prediction } from '#mortality/rules';
import type { DeliberationView } from '#platform';

/** All that an evaluation keeps of a deliberation. */
export interface ScoredCase {
  readonly caseId: string;
  readonly patientId?: string;
  readonly died: boolean;
  readonly profile: Omit<Profile, 'admittedAt'>;
  /** Set where it did not complete. It then has no `risk`. */
  readonly error?: string;
  readonly risk?: number;
  readonly riskSource?: Prediction['riskSource'];
  readonly sofa?: Prediction['sofa'];
  readonly expertsRisk?: number;
  readonly experts: Readonly<Record<string, number>>;
  readonly convened: boolean;
  readonly panelRisk?: number;
  readonly rounds?: number;
  readonly dissent: boolean;
  readonly calls: number;
  readonly promptTokens: number;
  readonly completionTokens: number;
  /** By round, from 0: the mean prompt tokens of the doctors' accepted calls. */
  readonly doctorPromptTokens: readonly number[];
  /** The server reported no usage for some call, so the counts above are too low. */
  readonly usageMissing: boolean;
}

type ChatRecord = EffectRecord & { readonly request: ChatRequest; readonly result: ChatResult };

export function chatsOf(events: readonly RecordedEvent[]): ChatRecord[] {
  return events
    .filter(({ type }) => type === EFFECT_RECORDED)
    .map(({ data }) => data as EffectRecord)
    .filter((record): record is ChatRecord => record.request.kind === CHAT && record.result !== undefined);
}

export function scoredCase(view: DeliberationView<MortalityState>, died: boolean): ScoredCase {
  const { state, usage, failure, status } = view;
  const { evidence, assignment, report, prediction } = state;
  const { admittedAt, ...profile } = state.case.profile;
  const chats = chatsOf(view.events);
  const opinions = chats.filter(({ request, rejected }) => request.role === DOCTOR && rejected === undefined);
  return {
    caseId: state.case.caseId,
    patientId: state.case.patientId,
    died,
    profile,
    ...(prediction
      ? { risk: prediction.risk, riskSource: prediction.riskSource, sofa: prediction.sofa }
      : { error: failure?.cause ?? status }),
    expertsRisk: evidence?.expertsRisk,
    experts: Object.fromEntries(evidence?.experts.map(({ name, risk }) => [name, risk]) ?? []),
    convened: (assignment?.seats.length ?? 0) > 0,
    panelRisk: report?.probability ?? undefined,
    rounds: report?.rounds,
    dissent: (state.residuals.at(-1)?.dissenters.length ?? 0) > 0,
    calls: chats.length,
    promptTokens: usage.prompt,
    completionTokens: usage.completion,
    doctorPromptTokens: state.residuals.flatMap(({ round }) => {
      const calls = opinions.filter(({ request }) => request.round === round);
      return calls.length > 0 ? mean(calls.map(({ result }) => result.usage.prompt)) : [];
    }),
    usageMissing: chats.some(({ result }) => result.usageMissing),
  };
}
