import 'reflect-metadata';

export { ApiKeys, keyState, ROLES } from './access/api-keys';
export { GatewayClient } from './client';
export { openApiDocument } from './gateway.module';
export { startGateway } from './server';
