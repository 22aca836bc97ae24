export { Backtest } from './backtest';
export { compareRerun, type BacktestReport } from './comparison';
export { readChangedPrompts } from './prompts';
export { servedResults } from './served';
export { backtestSections, moveSections, planText } from './tables';
