import { sectionOf, type ConnectionDeclaration } from '#platform';
import { MLLP_SETTINGS } from './settings';

export const MLLP: ConnectionDeclaration = {
  name: MLLP_SETTINGS.name,
  turnedOnBy: 'CONSILIUM_MLLP_PORT',
  isSet: (settings) => sectionOf(settings, MLLP_SETTINGS).port !== undefined,
  load: () => import('./service.js'),
};
