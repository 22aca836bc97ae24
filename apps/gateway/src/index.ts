import 'reflect-metadata';

export { ApiKeys, keyState, ROLES, type KeyStore } from './access/api-keys';
export { openKeys, SharedKeys } from './access/shared-keys';
export { GatewayClient } from './client';
export { openApiDocument } from './gateway.module';
export { startGateway } from './server';
export { SignOn } from './access/sign-on';
