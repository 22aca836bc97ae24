import { BENCHMARK_VARIABLES } from '#experts/pure';
import { PAPER_DEPARTMENTS } from './departments';

/** Intake reads an intubated verbal response as a variable of its own. */
const PAPER_VARIABLES = [...BENCHMARK_VARIABLES, 'gcs_verbal_untestable'];

const paper = {
  experts: ['adacare', 'mcgru', 'retain'],
  variables: PAPER_VARIABLES,
  cardSize: 3,
  abnormal: 'median',
  departments: PAPER_DEPARTMENTS.map(({ name }) => name),
  anchor: 'critical_care_hemodynamic',
  promptStyle: 'paper',
  stopRule: 'leader',
  maxRound: 3,
  $settings: { knowledge: { encoder: 'medcpt', reportEncoder: 'gatortron', method: 'dense' } },
};

const withoutPanel = { variables: PAPER_VARIABLES, convene: 'never' };

/** The paper's configuration, ablations and baselines, each as settings over the one workflow. */
export const PRESETS: Readonly<Record<string, Readonly<Record<string, unknown>>>> = {
  paper,
  'without-hem': { ...paper, experts: ['retain'] },
  'without-rd': { ...paper, deliberation: 'full' },
  'without-dr': { ...paper, departmentQueries: false },
  'without-da': { ...paper, assignDepartments: false },
  ...Object.fromEntries([2, 3, 4, 5].map((maxRound) => [`max-round-${maxRound}`, { ...paper, maxRound }])),
  adacare: { ...withoutPanel, experts: ['adacare'] },
  retain: { ...withoutPanel, experts: ['retain'] },
  'zero-shot': { variables: PAPER_VARIABLES, method: 'zero-shot' },
  'few-shot': { variables: PAPER_VARIABLES, method: 'few-shot' },
  colacare: { ...paper, assignDepartments: false, departmentQueries: false, deliberation: 'full' },
};
