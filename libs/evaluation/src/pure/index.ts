export * from './bootstrap';
export * from './calibration';
export * from './classification';
export * from './decision-curve';
export * from './discrimination';
export * from './proportions';
export * from './samples';
export * from './scorecard';
