import { resultToFhir, resultToRiskAssessment, type FhirContext } from '#ehr';
import type { MortalityState } from '#mortality/rules';
import { sectionOf, type DeliberatingHost, type Host, type Result } from '#platform';
import type { AnyStay } from '../rules';
import type { Bulletin } from './bulletin';
import { FHIR_SETTINGS, OUTLET_SETTINGS } from './settings';
import { ageLine, criticalText } from './wording';

/** The identifier by which a server finds the one resource of a case. */
export const ASSESSMENT_SYSTEM = 'urn:consilium:assessment';

function conventionsOf({ settings }: Pick<Host, 'settings'>): Pick<FhirContext, 'scale' | 'systems'> {
  const { probability: scale = 'percent' } = sectionOf(settings, FHIR_SETTINGS);
  return { scale, systems: sectionOf(settings, OUTLET_SETTINGS).systems };
}

/** A mortality result as a Bundle. The `released` form gives way to the present one where `fhir.probability` is set. */
export async function fhirBundleOf(
  host: DeliberatingHost,
  result: Result,
  form: 'released' | 'present',
): Promise<object> {
  const { deliberationId: id, status, supersededBy } = result;
  const [row] = id ? await (await host.log()).directory.rows([id]) : [];
  const { updatedAt: recordedAt = new Date().toISOString(), patientId, encounterId } = row ?? {};
  const notices = supersededBy ? ["This is no longer the case's current result."] : [];
  const context = { recordedAt, patientId, encounterId, notices };
  const isReleased = form === 'released' && !sectionOf(host.settings, FHIR_SETTINGS).probability;
  if (isReleased || !id || status !== 'completed') return resultToFhir(result, context);
  const { state } = await host.deliberations.view<Partial<MortalityState>>(id, { until: 1 });
  const { fhirReferences, patientIdentifiers } = state.case ?? {};
  return resultToFhir(result, { ...context, ...conventionsOf(host), fhirReferences, patientIdentifiers });
}

/** The one RiskAssessment of a case. `streamId` is the stream that brought the latest news. */
export async function riskAssessmentOf(host: DeliberatingHost, bulletin: Bulletin, streamId: string): Promise<object> {
  const { series, caseId, names, standing, current, pending, stay, readAt } = bulletin;
  const isWithdrawn = standing !== undefined && !current && !pending && bulletin.critical.length === 0;
  const inPlace = isWithdrawn ? { caseId, status: 'withdrawn', withdrawn: true } : { caseId, status: 'running' };
  const known = stay ? undefined : (pending ?? current)?.case;
  return resultToRiskAssessment(current?.result ?? inPlace, {
    ...conventionsOf(host),
    recordedAt: current?.recordedAt ?? new Date(readAt).toISOString(),
    patientId: names.patientId,
    encounterId: names.encounterId,
    patientIdentifiers: names.identifiers,
    fhirReferences: known ? known.fhirReferences : await fhirReferencesOf(host, stay?.stayId ?? streamId),
    identifiers: { assessment: series, revision: standing && String(standing.revision) },
    notices: isWithdrawn ? [] : [criticalText(bulletin) ?? [], ageLine(bulletin)].flat(),
  });
}

async function fhirReferencesOf(host: DeliberatingHost, id: string): Promise<readonly string[] | undefined> {
  const { state } = (await host.deliberations.current<AnyStay | MortalityState>(id)) ?? {};
  if (state && 'case' in state) return state.case.fhirReferences;
  return state?.version === 2 ? state.header.fhirReferences : undefined;
}
