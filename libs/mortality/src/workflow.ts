import { clinicalCaseSchema, type ClinicalCase } from '#ehr/pure';
import { withoutUndefined, type EffectStep, type Summary, type Workflow } from '#engine';
import type { ExpertsRequest, ExpertsResult } from '#experts/pure';
import { votingBands } from './bands';
import { CASE_SUBMITTED, eventSchemas, type MortalityEvent } from './events';
import { buildEvidence, expertsRequest } from './evidence/evidence';
import { fusionStep } from './fusion';
import { modelPanel } from './panels/model-panel';
import type { MortalityStep } from './panels/panel';
import { rulesPanel } from './panels/rules-panel';
import { singleCallStep } from './panels/single-call';
import { RULES_PANEL, type MortalityPins } from './pins';
import { retrievalStep } from './retrieval';
import { assignSeats } from './routing';
import { evolve, isConcluded, isSitting, opinionsOf, type MortalityState, type Sitting } from './state';

const NO_PANEL: MortalityStep = {
  key: 'report',
  stage: 'consensus',
  decide: () => [{ type: 'report.finalized', data: { verdict: null, probability: null, text: '', rounds: 0 } }],
};

function evidenceStep({
  case: stay,
  pinned,
}: MortalityState): EffectStep<MortalityEvent, ExpertsRequest, ExpertsResult> {
  return {
    key: 'evidence',
    stage: 'evidence',
    request: expertsRequest(stay, pinned),
    decide: (result) => [{ type: 'evidence.built', data: buildEvidence(stay, result, pinned) }],
  };
}

function deliberationSteps(state: Sitting): MortalityStep[] {
  const { models, corpus, settings } = state.pinned;
  const { seats } = state.assignment;
  if (models && settings.method !== 'panel') return [singleCallStep(state, models)];
  if (seats.length === 0) return [NO_PANEL];

  const panel = models ? modelPanel(models) : rulesPanel;
  const last = state.residuals.at(-1);
  if (last?.stop && panel.closingStep) return [panel.closingStep(state, last)];

  const round = state.residuals.length;
  const spoken = opinionsOf(state, round);
  const silent = seats.filter(({ seat }) => !spoken.some((opinion) => opinion.seat === seat));
  if (silent.length === 0) return [panel.leaderStep(state, round)];

  const ready = silent.filter(({ seat }) => !corpus || state.retrievals.some((retrieval) => retrieval.seat === seat));
  const searches = silent.flatMap((seat) =>
    corpus && !ready.includes(seat) ? [retrievalStep(state, seat, corpus)] : [],
  );
  return [...searches, ...panel.opinionSteps(state, round, ready)];
}

function next(state: MortalityState): MortalityStep[] {
  if (state.prediction) return [];
  if (isConcluded(state)) return [fusionStep(state)];
  if (isSitting(state)) return deliberationSteps(state);
  const { evidence, pinned } = state;
  if (!evidence) return [evidenceStep(state)];
  return [
    {
      key: 'routing',
      stage: 'routing',
      decide: () => [{ type: 'department.assigned', data: assignSeats(evidence, pinned) }],
    },
  ];
}

function summarize({ panel, assignment, residuals, report, prediction }: MortalityState): Summary {
  return {
    panel,
    ...(assignment && { departments: assignment.seats.map(({ department }) => department) }),
    ...(report && { rounds: report.rounds, dissent: (residuals.at(-1)?.dissenters.length ?? 0) > 0 }),
    ...(prediction && { risk: prediction.risk, headline: prediction.riskBand }),
  };
}

/** D2MDT (arXiv 2606.03543): experts, routing to departments, consultation, residual rounds, and fusion. */
export const mortalityWorkflow: Workflow<MortalityState, MortalityEvent, ClinicalCase> = {
  name: 'mortality',
  version: 1,
  stages: {
    evidence: [CASE_SUBMITTED],
    routing: ['evidence.built'],
    consultation: ['department.assigned', 'residual.computed'],
    consensus: ['opinion.produced'],
    fusion: ['report.finalized'],
  },
  openingEvent: CASE_SUBMITTED,
  inputSchema: clinicalCaseSchema,
  eventSchemas,
  subject: ({ caseId, patientId, encounterId }) => withoutUndefined({ caseId, patientId, encounterId }),
  start(input, pins) {
    const pinned = pins as MortalityPins;
    const panel = pinned.models?.panel ?? RULES_PANEL;
    return { case: input, pinned, panel, bands: votingBands(pinned), retrievals: [], opinions: [], residuals: [] };
  },
  evolve,
  next,
  summarize,
};
