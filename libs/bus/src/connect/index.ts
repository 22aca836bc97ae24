export { type Change, changeOf, type Row } from './change';
export { isConnectEnvelope, payloadOf } from './envelope';
export { framingOf, type Framing } from './framing';
export { plainValue } from './logical-types';
