import { withoutUndefined, type StepContext, type Summary, type UsageTotals } from '#engine';
import { bandAt } from './bands';
import { bedsideFields } from './bedside/bedside';
import { presentHour } from './bedside/readings';
import { validationAt } from './bedside/reliability';
import type { Prediction } from './events';
import { rowHeadline } from './handover/attention';
import { handoverOf, handoverText } from './handover/handover';
import { plainReport } from './narrative-1';
import { isAssessed, isInsufficient, type Concluded, type MortalityState } from './state';
import { warningsOf } from './warnings';

/** What is known as soon as the evidence is, so that neither a slow panel nor a failed one hides a critical value. */
function besideTheRisk(state: MortalityState): Partial<Prediction> {
  if (!isAssessed(state)) return {};
  const { fromHour = 0, unreadHours = 0 } = state.case;
  const validation = validationAt(presentHour(state.case), state.pinned.catalogue);
  return { fromHour, unreadHours, validation, ...bedsideFields(state.evidence.bedside) };
}

/** The public result, which is also the data of `prediction.fused`. */
export function predictionOf(
  state: Concluded,
  risk: number,
  riskSource: Prediction['riskSource'],
  { deliberationId, usage }: StepContext,
): Prediction {
  const { caseId, patientId, encounterId } = state.case;
  const { evidence, assignment, report, pinned } = state;
  const discordant = report.verdict !== null && report.verdict !== bandAt(state.bands, risk).name;
  const outcome = { risk, riskSource, discordant };
  return {
    caseId,
    ...withoutUndefined({ patientId, encounterId }),
    deliberationId,
    status: 'completed',
    risk,
    riskSource,
    riskBand: bandAt(pinned.bundle.bands, risk).name,
    expertsRisk: evidence.expertsRisk,
    asOfHour: evidence.asOfHour,
    ...besideTheRisk(state),
    bundle: pinned.bundle.id,
    panel: state.panel,
    panelVerdict: report.verdict,
    discordant,
    experts: Object.fromEntries(evidence.experts.map(({ name, risk }) => [name, risk])),
    departments: assignment.seats.map(({ department }) => department),
    rounds: report.rounds,
    tokens: { prompt: usage.prompt, completion: usage.completion },
    report: isAssessed(state) ? handoverText(handoverOf(state, outcome)) : plainReport(state, outcome),
    warnings: warningsOf(state),
  };
}

/** The workflow's part of the public result, which has no risk until the prediction is made. */
export function resultOf(state: MortalityState, usage: UsageTotals): Readonly<Record<string, unknown>> {
  if (state.prediction) return state.prediction;
  const { patientId, encounterId, warnings } = state.case;
  return {
    ...withoutUndefined({ patientId, encounterId }),
    ...besideTheRisk(state),
    bundle: state.pinned.bundle.id,
    panel: state.panel,
    tokens: { prompt: usage.prompt, completion: usage.completion },
    warnings,
  };
}

export function summarize(state: MortalityState): Summary {
  const { panel, assignment, residuals, report, prediction } = state;
  const headline = isAssessed(state) ? rowHeadline(state) : prediction?.riskBand;
  const { ward } = state.case.profile;
  return {
    panel,
    ...(ward !== undefined && { ward }),
    ...(assignment && { departments: assignment.seats.map(({ department }) => department) }),
    ...(report && { rounds: report.rounds, dissent: (residuals.at(-1)?.dissenters.length ?? 0) > 0 }),
    ...(prediction && !isInsufficient(state) && { risk: prediction.risk }),
    ...(headline && { headline }),
  };
}
