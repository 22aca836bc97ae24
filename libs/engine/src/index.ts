export * from './canonical-json';
export * from './errors';
export * from './events';
export * from './ports';
export * from './workflow';
