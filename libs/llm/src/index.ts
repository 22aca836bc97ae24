export { ModelPort } from './model-port';
export type { CallIdentity, EndpointLoad, ModelObserver } from './observer';
export { probe } from './probe';
