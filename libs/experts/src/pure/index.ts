export * from './bundle-summary';
export * from './requests';
export * from './benchmark-variables';
