export * from './case';
export * from './catalogue';
export type * from './variable';
