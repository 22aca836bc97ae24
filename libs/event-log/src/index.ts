export { resolvePins } from './artifacts';
export * from './board-work';
export * from './cards';
export { Batcher } from './batcher';
export * from './chain';
export * from './chain-check';
export { CURRENT_NOTICE, keyOfNotice, type CurrentResult, type Standing } from './current-results';
export { describeDatabase } from './database';
export * from './deliveries';
export type { ListFilter, ListPage, ListRequest, ListRow } from './directory';
export { LIST_CURSOR, LIST_SORTS, type ListSort } from './list-order';
export * from './event-log';
export * from './feed-sources';
export * from './live-streams';
export * from './outage';
export { eventMessage, wakeMessage, type Outbox, type OutboxMessage } from './outbox';
export { Packing } from './packing';
export type { Projection } from './projection';
export { eventOf, lazyEventOf } from './reader';
export type { ServerOutage } from './server-outages';
export { claimName } from './sweeper';
export type { Append, Arrival, NewStream } from './writer';
export * from './holds';
export {
  mayBeOnePatient,
  storable,
  storedNames,
  tokenOf,
  type Identifier,
  type PatientNames,
  type StoredNames,
} from './identifiers';
export * from './subjects';
export * from './access-log';
export * from './archival';
export * from './archive-index';
export * from './archiving';
export * from './checkpoint-check';
export * from './checkpoints';
export { oweRewrite } from './embedded/rewrite';
export * from './erasure';
export { shutGate } from './erasure-gate';
export * from './keyring';
export * from './shared-files';
export * from './signing';
export * from './succession';
export { replaceWhole } from './whole-files';
