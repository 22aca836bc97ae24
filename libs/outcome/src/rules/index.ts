export * from './events';
export * from './state';
export * from './stated';
export * from './workflow';
