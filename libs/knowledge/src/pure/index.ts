export * from './pins';
export * from './requests';
export * from './settings';
