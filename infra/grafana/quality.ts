import { chosen, mean, orZero, perSecond, quantile, results, total, type Dashboard } from './panel';

const firstAnswers = chosen('consilium_llm_answers_total', 'attempt="first"');
const validFirstAnswers = chosen('consilium_llm_answers_total', 'attempt="first"', 'outcome="valid"');
const panels = chosen('consilium_consensus_total');
const risk = results('consilium_risk_bucket');
const rounds = 'consilium_deliberation_rounds';
// Every replica reports the same values.
const stays = (outcome: string): string => `max(consilium_outcome_stays{outcome="${outcome}"})`;
const expected = 'sum(max by (outcome) (consilium_outcome_expected_deaths{outcome!="pending"}))';

export const quality: Dashboard = {
  uid: 'consilium-quality',
  title: 'Consilium: deliberation quality',
  rows: [
    [
      {
        kind: 'stat',
        title: 'Valid first time',
        description: 'Model answers that needed no second try.',
        unit: 'percentunit',
        queries: { valid: `${total(validFirstAnswers)} / ${total(firstAnswers)}` },
      },
      {
        kind: 'stat',
        title: 'Consensus',
        description: 'Panels that ended without dissent.',
        unit: 'percentunit',
        queries: {
          consensus: `(${orZero(total(chosen('consilium_consensus_total', 'outcome="consensus"')))}) / ${total(panels)}`,
        },
      },
      {
        kind: 'stat',
        title: 'Mean risk',
        description: 'Compare it with the mortality that you observe.',
        unit: 'percentunit',
        queries: { risk: `${total(results('consilium_risk_sum'))} / ${total(results('consilium_risk_count'))}` },
      },
      {
        kind: 'stat',
        title: 'Prompts cut by the server',
        description: 'Their answers were refused. Set llm.contextTokens.',
        unit: 'short',
        alarmAt: 1,
        queries: { prompts: total('consilium_llm_truncated_prompts_total') },
      },
    ],
    [
      {
        kind: 'lines',
        title: 'Valid first time, by role',
        description: 'A fall points to a changed model, prompt or output cap.',
        unit: 'percentunit',
        queries: {
          '{{role}}: {{model}}': `${perSecond(validFirstAnswers, 'role, model')} / ${perSecond(firstAnswers, 'role, model')}`,
        },
      },
      {
        kind: 'lines',
        title: 'Mean rounds',
        description: 'Revision rounds of a panel, or questions of an interview.',
        unit: 'short',
        queries: { '{{workflow}}': mean(rounds, 'workflow') },
      },
      {
        kind: 'bars',
        title: 'Consensus and dissent',
        description: 'Completed panels in this time range.',
        unit: 'short',
        queries: { '{{workflow}}: {{outcome}}': total(panels, 'workflow, outcome') },
      },
    ],
    [
      {
        kind: 'lines',
        title: 'Observed over expected deaths',
        description:
          'Of the stays of the last 90 days that have an outcome. Between the limits, the gap from 1 may be chance.',
        unit: 'short',
        queries: {
          'observed over expected': `${stays('died')} / ${expected}`,
          'upper limit of chance': `(1 + 1.5 / sqrt(${expected})) ^ 2`,
          'lower limit of chance': `clamp_min(1 - 1.5 / sqrt(${expected}), 0) ^ 2`,
        },
      },
      {
        kind: 'lines',
        title: 'Deaths, and stays with no outcome yet',
        description:
          'Early outcomes are mostly deaths and quick discharges, so the ratio is unsure while many are pending.',
        unit: 'short',
        queries: { observed: stays('died'), expected, 'no outcome yet': stays('pending') },
      },
    ],
    [
      {
        kind: 'heatmap',
        title: 'Distribution of risk',
        description: 'A shift with no change of patients points to the feed.',
        unit: 'percentunit',
        queries: { '{{le}}': perSecond(risk, 'le') },
      },
      {
        kind: 'lines',
        title: 'Risk',
        description: 'Percentiles are estimated from buckets.',
        unit: 'percentunit',
        queries: { mean: mean('consilium_risk'), median: quantile(0.5, risk), '90th percentile': quantile(0.9, risk) },
      },
    ],
    [
      {
        kind: 'heatmap',
        title: 'Missing variables per case',
        description: "How many of the bundle's variables were never measured.",
        unit: 'short',
        queries: { '{{le}}': perSecond(chosen('consilium_missing_variables_bucket'), 'le') },
      },
      {
        kind: 'lines',
        title: 'Cases that lack each variable',
        description: 'A step up means that a feed or a mapping has stopped supplying it.',
        unit: 'percentunit',
        queries: {
          '{{variable}}': `${perSecond(chosen('consilium_missing_variable_total'), 'variable')} / scalar(${perSecond(chosen('consilium_missing_variables_count'))})`,
        },
      },
    ],
  ],
};
