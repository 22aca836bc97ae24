export * from './line-chart';
export * from './markup';
export * from './pure';
