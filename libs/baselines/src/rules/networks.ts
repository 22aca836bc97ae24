import { z } from 'zod';
import { withoutUndefined } from '#engine';
import { searchRequest, type SearchResult } from '#knowledge/pure';
import { chartOf } from '#mortality/rules';
import { standardScore, type Scales } from './hourly';
import type { DiseasesRequest, DiseasesResult, NetworkRequest, NetworkResult } from './requests';
import { all, ask, effect, one, promptText, prose, type Conclusion, type Script } from './script';
import type { BaselineState } from './state';
import { lines, quoted } from './wording';

/** EMERGE's threshold for an abnormal value, in standard deviations. */
const ABNORMAL = 2;

/**
 * The usual names of a low and a high value. MiniLM finds "heart rate too high" about as near to bradycardia as to
 * tachycardia, and near enough to neither.
 */
const TERMS: Readonly<Record<string, { low?: string; high?: string }>> = {
  heart_rate: { low: 'bradycardia', high: 'tachycardia' },
  respiratory_rate: { low: 'bradypnea', high: 'tachypnea' },
  systolic_bp: { low: 'hypotension', high: 'hypertension' },
  diastolic_bp: { low: 'hypotension', high: 'hypertension' },
  mean_bp: { low: 'hypotension', high: 'hypertension' },
  temperature: { low: 'hypothermia', high: 'fever' },
  oxygen_saturation: { low: 'hypoxemia' },
  gcs_total: { low: 'altered mental status' },
  glucose: { low: 'hypoglycemia', high: 'hyperglycemia' },
  ph: { low: 'acidosis', high: 'alkalosis' },
};

const summarySchema = z.object({ summary: prose });

function* predict(state: BaselineState, summary?: string): Script<Conclusion> {
  const { fitted, reportEncoder } = state.pinned;
  const request: NetworkRequest = withoutUndefined({
    kind: 'baseline.network',
    summary,
    attachment: { stay: state.case, network: fitted!.network!, encoder: reportEncoder },
  });
  const { risk } = yield* one(state, effect<NetworkResult>('network', 'Network', request));
  return { probability: risk, reason: summary ?? '', rounds: 0, departments: [] };
}

function findingsOf({ case: stay, pinned }: BaselineState, scales: Scales): { phrase: string; term: string }[] {
  const chart = chartOf(stay.observations, []);
  return scales.flatMap((scale) => {
    const label = pinned.catalogue.variables.find(({ name }) => name === scale.variable)?.label ?? scale.variable;
    const scores = (chart.get(scale.variable) ?? []).map(({ value }) => standardScore(value, scale));
    return (['high', 'low'] as const)
      .filter((side) => scores.some((score) => (side === 'high' ? score : -score) > ABNORMAL))
      .map((side) => {
        const phrase = `${label} too ${side}`;
        return { phrase, term: TERMS[scale.variable]?.[side] ?? phrase };
      });
  });
}

/** EMERGE's text: abnormal findings, the diseases that a graph links to them, and one call to sum both up. */
export function* summarise(state: BaselineState, scales: Scales): Script<{ summary: string }> {
  const findings = findingsOf(state, scales);
  if (findings.length === 0) return { summary: promptText(state, 'emerge-no-findings') };

  const { graph, encoder, corpus } = state.pinned;
  const request: DiseasesRequest = {
    kind: 'baseline.diseases',
    findings: [...new Set(findings.map(({ term }) => term))],
    attachment: { graph: graph!, encoder: encoder! },
  };
  const { diseases } = yield* one(state, effect<DiseasesResult>('diseases', 'Graph', request));
  const definitions = yield* all(
    state,
    diseases.map(({ name }, index) =>
      effect<SearchResult>(`definition/${index + 1}`, 'Corpus', searchRequest(corpus!, { query: name, limit: 1 })),
    ),
  );
  const described = diseases.map(({ name, edges }, index) => {
    const definition = definitions[index]!.passages[0]?.text ?? 'none';
    return `${quoted(name)} presents with ${edges.map(quoted).join(', ')}. Nearest passage: ${quoted(definition)}`;
  });
  return yield* ask(state, {
    key: 'summary',
    by: 'Summariser',
    role: 'summariser',
    prompt: 'emerge-summary',
    values: () => ({ findings: lines(findings.map(({ phrase }) => phrase)), diseases: lines(described) }),
    schema: summarySchema,
  });
}

/** PAI (arXiv 2401.16796). All that is particular to it is inside the network. */
export const pai = (state: BaselineState): Script<Conclusion> => predict(state);

/** EMERGE (arXiv 2406.00036). */
export function* emerge(state: BaselineState): Script<Conclusion> {
  const { summary } = yield* summarise(state, state.pinned.fitted!.network!.scales);
  return yield* predict(state, summary);
}
