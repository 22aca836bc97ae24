export * from './events';
export type * from './state';
