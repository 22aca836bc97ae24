import 'reflect-metadata';

export { keyState, type KeyStore } from './access/api-keys';
export { ROLES } from './access/caller';
export { ApiKeys } from './access/keys-file';
export { openKeys, SharedKeys } from './access/shared-keys';
export { GatewayClient } from './client';
export { openApiDocument } from './gateway.module';
export { startGateway } from './server';
export { SignOn } from './access/sign-on';
