import type { EffectStep, StepContext } from '#engine';
import type { FusionInput, FusionRequest, FusionResult } from '#experts/pure';
import { embedRequest, type EmbedRequest, type EmbedResult } from '#knowledge/pure';
import { rankOf } from '../bands';
import type { MortalityEvent, MortalityStep, Prediction } from '../events';
import { logit, rounded } from '../numbers';
import { predictionOf } from '../result';
import { lastOpinions, type Concluded } from '../state';
import { headFor } from '../variant';

const stage = 'fusion';
/** Of the report's embedding. */
const DECIMALS = 5;

/** All that a report-aware head reads, with the report still as text. */
export interface ReportForFusion extends Omit<FusionInput, 'reportEmbedding'> {
  readonly report: string;
}

/** Undefined where no panel sat. Fitted heads depend on the names and meanings of the fields. */
export function reportForFusion(state: Concluded): ReportForFusion | undefined {
  const { evidence, report, bands } = state;
  const residual = state.residuals.at(-1);
  if (!residual || report.probability === null) return undefined;
  const votes = lastOpinions(state).map(({ vote }) => vote);
  const shareOf = (name: string): number => rounded(votes.filter((vote) => vote === name).length / votes.length);
  return {
    report: report.text,
    fields: {
      verdict: rounded(rankOf(bands, residual.verdict) / (bands.length - 1)),
      ...Object.fromEntries(bands.map(({ name }) => [`votes_${name}`, shareOf(name)])),
      agreement: residual.agreement,
      rounds: report.rounds,
      panel_log_odds: rounded(logit(report.probability)),
    },
    experts: {
      risk: evidence.expertsRisk,
      experts: Object.fromEntries(evidence.experts.map(({ name, risk, embedding }) => [name, { risk, embedding }])),
    },
  };
}

export function fusionStep(state: Concluded): MortalityStep {
  const { pinned, evidence, report, reportEmbedding } = state;
  const fused = (risk: number, source: Prediction['riskSource'], context: StepContext): MortalityEvent[] => [
    { type: 'prediction.fused', data: predictionOf(state, risk, source, context) },
  ];
  const without = (risk: number, source: Prediction['riskSource']): MortalityStep => ({
    key: 'fusion',
    stage,
    decide: (_: undefined, context: StepContext) => fused(risk, source, context),
  });

  if (pinned.settings.method !== 'panel' && report.probability !== null) return without(report.probability, 'panel');
  const head = headFor(pinned);
  const input = head && reportForFusion(state);
  if (!head || !input || !pinned.reportEncoder) return without(evidence.expertsRisk, 'experts');

  if (!reportEmbedding) {
    const embedding: EffectStep<MortalityEvent, EmbedRequest, EmbedResult> = {
      key: 'fusion/embedding',
      stage,
      // The effect and the event then hold the same text, which is stored once.
      request: {
        ...embedRequest(pinned.reportEncoder, input.report),
        ...(state.version > 1 && { decimals: DECIMALS }),
      },
      decide: ({ vector }) => [
        { type: 'report.embedded', data: { vector: vector.map((value) => rounded(value, DECIMALS)) } },
      ],
    };
    return embedding;
  }
  const fusion: EffectStep<MortalityEvent, FusionRequest, FusionResult> = {
    key: 'fusion',
    stage,
    request: {
      kind: 'fusion',
      head: head.id,
      attachment: { experts: input.experts, fields: input.fields, reportEmbedding },
    },
    decide: ({ risk }, context) => fused(risk, 'experts+report', context),
  };
  return fusion;
}
