export * from './bundle-summary';
export * from './requests';
