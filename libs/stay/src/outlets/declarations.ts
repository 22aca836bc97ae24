import { sectionOf, type ConnectionDeclaration, type WorkflowRegistration } from '#platform';
import { CDS_SETTINGS, FHIR_SETTINGS, OUTLET_SETTINGS, WEBHOOK_SETTINGS } from './settings';

export const OUTLET_SECTIONS = [OUTLET_SETTINGS, WEBHOOK_SETTINGS, FHIR_SETTINGS, CDS_SETTINGS];

/** The outlets that send. CDS Hooks is asked, and so is part of the gateway. */
export const OUTLETS: readonly ConnectionDeclaration[] = [
  {
    name: 'webhook',
    turnedOnBy: 'CONSILIUM_WEBHOOK_URL',
    isSet: (settings) => sectionOf(settings, WEBHOOK_SETTINGS).url !== undefined,
    load: () => import('./webhook.js'),
  },
  {
    name: 'fhir',
    turnedOnBy: 'CONSILIUM_FHIR_URL',
    isSet: (settings) => sectionOf(settings, FHIR_SETTINGS).url !== undefined,
    load: () => import('./fhir-server.js'),
  },
];

export const OUTLET_NAMES = OUTLETS.map(({ name }) => name);

export const CDS_CHECK: NonNullable<WorkflowRegistration['checks']>[number] = {
  name: 'cds',
  load: () => import('./cds/trust.js'),
};
