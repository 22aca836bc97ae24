export { gatheredPassages } from './evidence';
export * from './labelling';
export * from './options';
export * from './question';
export type { BoardPins, BoardState } from './state';
export { boardWorkflow } from './workflow';
