export * from './flags';
export * from './output';
export * from './with-platform';
