import { DISCLAIMER, markup, sha256 } from '#engine';
import type { PatientIdentifier } from '../pure/case';
import { fhirSystemOf } from '../pure/identity';

type Resource = Readonly<Record<string, unknown>>;

export interface FhirContext {
  /** ISO 8601, with a zone: when the result was recorded. */
  readonly recordedAt: string;
  readonly patientId?: string;
  readonly encounterId?: string;
  /**
   * R4 bounds the probability as a percentage, though its own examples are fractions. Absent means the first release's
   * form: a fraction, and any id that could be a resource's taken for one.
   */
  readonly scale?: 'percent' | 'fraction';
  readonly fhirReferences?: readonly string[];
  readonly patientIdentifiers?: readonly PatientIdentifier[];
  /** The FHIR system of each authority that has another name in the feed. */
  readonly systems?: Readonly<Record<string, string>>;
  /** Further identifiers, each under the last part of its system's name. */
  readonly identifiers?: Readonly<Record<string, string | undefined>>;
  /** What a reader must see first. */
  readonly notices?: readonly string[];
}

const FHIR_ID = /^[A-Za-z0-9.-]{1,64}$/;
const SYSTEM = 'urn:consilium';
const RISK_PROBABILITY_SYSTEM = 'http://terminology.hl7.org/CodeSystem/risk-probability';
const RISK_PROBABILITIES: Readonly<Record<string, string>> = { low: 'low', medium: 'moderate', high: 'high' };
const DEATH = {
  coding: [{ system: 'http://snomed.info/sct', code: '419099009', display: 'Dead' }],
  text: 'Death in hospital',
};
const WHY_NO_RISK: Readonly<Record<string, string>> = {
  running: 'the assessment is not finished',
  failed: 'the latest assessment failed',
  withdrawn: 'the data behind the assessment no longer stand',
};

/** The round trip drops what is undefined, which FHIR forbids as it does null. */
const asJson = (resource: Resource): Resource => JSON.parse(JSON.stringify(resource)) as Resource;

/** A name-based UUID, so that exporting a result again gives the same resources. */
function uuidOf(name: string): string {
  const hex = sha256(name);
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-8${hex.slice(13, 16)}-8${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
}

/** FHIR strings are never empty, and hold no control character but tab and line ends. */
function text(value: unknown): string | undefined {
  // eslint-disable-next-line no-control-regex
  return (typeof value === 'string' && value.replace(/[\0-\x08\v\f\x0e-\x1f]/g, '').trim()) || undefined;
}

/** A record number that was passed off as a resource's id could name another patient. */
function reference(type: string, id: string, { scale, fhirReferences }: FhirContext, system?: string): Resource {
  const isResource = FHIR_ID.test(id) && (!scale || fhirReferences?.includes(`${type}/${id}`));
  return isResource ? { reference: `${type}/${id}` } : { type, identifier: { system, value: text(id) } };
}

function systemOf(patientId: string, { patientIdentifiers = [], systems }: FhirContext): string | undefined {
  return patientIdentifiers.map((it) => it.value === patientId && fhirSystemOf(it, systems)).find(Boolean) || undefined;
}

/** A mortality result as a FHIR R4 Bundle: a RiskAssessment with its Provenance, or an OperationOutcome. */
export function resultToFhir(result: Readonly<Record<string, unknown>>, context: FhirContext): Resource {
  const caseId = text(result.caseId) ?? 'unknown';
  const name = text(result.deliberationId) ?? `${caseId}/${text(result.error)}`;
  const id = uuidOf(`assessment/${name}`);
  const resources =
    result.status === 'completed' && typeof result.risk === 'number'
      ? [
          { resourceType: 'RiskAssessment', id, ...riskAssessment(result, context) },
          provenance(uuidOf(`provenance/${name}`), id, result, context),
        ]
      : [operationOutcome(id, caseId, result)];
  const entry = resources.map((resource) => ({ fullUrl: `urn:uuid:${String(resource.id)}`, resource }));
  return asJson({ resourceType: 'Bundle', type: 'collection', timestamp: context.recordedAt, entry });
}

/** The RiskAssessment alone, with no id. Of a result that has no risk, it says why. */
export function resultToRiskAssessment(result: Resource, context: FhirContext): Resource {
  return asJson(riskAssessment(result, context));
}

/** A risk from too little data is not given, since whatever shows the resource would show the number. */
function estimate(result: Resource, { scale }: FhirContext): { words: string; fields?: Resource } {
  const { status, risk, reliability, fromHour, asOfHour, unreadHours } = result;
  if (typeof risk !== 'number' || reliability === 'insufficient')
    return { words: `No probability is given: ${WHY_NO_RISK[String(status)] ?? 'the data are insufficient'}.` };
  const band = text(result.riskBand);
  const share = Math.min(99.9, Math.max(0.1, Number((risk * 100).toFixed(1))));
  const words = `The risk of death in hospital is ${share}%${band ? `, which is ${band}` : ''}.`;
  const hours = fromHour ? `hours ${Number(fromHour)} to ${String(asOfHour)}` : `the first ${String(asOfHour)} hours`;
  const unread = unreadHours ? ` The record's ${Number(unreadHours)} later hours were not read.` : '';
  const isPercent = scale === 'percent';
  const code = RISK_PROBABILITIES[band ?? ''];
  return {
    words,
    fields: {
      probabilityDecimal: isPercent ? Number((risk * 100).toPrecision(12)) : risk,
      qualitativeRisk: band && { coding: code && [{ system: RISK_PROBABILITY_SYSTEM, code }], text: band },
      rationale: `${words} The probability is ${isPercent ? 'a percentage' : 'a fraction from 0 to 1'}, from ${hours} in the ICU.${unread}`,
    },
  };
}

function riskAssessment(result: Resource, context: FhirContext): Resource {
  const { patientId = text(result.patientId), encounterId = text(result.encounterId), notices = [] } = context;
  const caseId = text(result.caseId) ?? 'unknown';
  const warnings = Array.isArray(result.warnings) ? result.warnings : [];
  const { words, fields } = estimate(result, context);
  const notes = [...notices, !fields && words, DISCLAIMER, result.report, ...warnings];
  const identifiers = { ...context.identifiers, deliberation: text(result.deliberationId), case: caseId };
  // Where the record goes on, the assessment is not of the patient at the time of its recording.
  const isPast = Boolean(result.unreadHours);
  const paragraphs = [...notices, words].map((line) => markup`<p>${text(line)}</p>`);
  return {
    resourceType: 'RiskAssessment',
    text: { status: 'generated', div: markup`<div xmlns="http://www.w3.org/1999/xhtml">${paragraphs}</div>`.text },
    identifier: Object.entries(identifiers).flatMap(([kind, value]) =>
      value ? { system: `${SYSTEM}:${kind}`, value } : [],
    ),
    status: result.withdrawn ? 'entered-in-error' : fields && !isPast ? 'final' : 'preliminary',
    method: text(result.riskSource) && {
      coding: [{ system: `${SYSTEM}:risk-source`, code: text(result.riskSource) }],
      text: `Consilium, panel ${text(result.panel)}`,
    },
    code: { text: 'Risk of death in hospital' },
    subject: patientId
      ? reference('Patient', patientId, context, systemOf(patientId, context))
      : { type: 'Patient', identifier: { system: `${SYSTEM}:case`, value: caseId } },
    encounter: encounterId ? reference('Encounter', encounterId, context) : undefined,
    occurrenceDateTime: isPast ? undefined : context.recordedAt,
    // Validators hold a prediction with no probability to break R4's invariant ras-2.
    prediction: fields && [{ outcome: DEATH, ...fields }],
    note: notes.flatMap((note) => (text(note) ? [{ text: text(note) }] : [])),
  };
}

function provenance(id: string, target: string, result: Resource, { recordedAt }: FhirContext): Resource {
  const source = (kind: string, value: unknown): Resource[] =>
    text(value) ? [{ role: 'source', what: { identifier: { system: `${SYSTEM}:${kind}`, value: text(value) } } }] : [];
  const assembler = { system: 'http://terminology.hl7.org/CodeSystem/provenance-participant-type', code: 'assembler' };
  return {
    resourceType: 'Provenance',
    id,
    target: [{ reference: `urn:uuid:${target}`, type: 'RiskAssessment' }],
    recorded: recordedAt,
    agent: [{ type: { coding: [assembler] }, who: { type: 'Device', display: 'Consilium' } }],
    entity: [
      ...source('case', result.caseId),
      ...source('deliberation', result.deliberationId),
      ...source('bundle', result.bundle),
      ...source('panel', result.panel),
    ],
  };
}

function operationOutcome(id: string, caseId: string, { status, error }: Resource): Resource {
  const code =
    status === 'rejected'
      ? 'invalid'
      : status === 'failed'
        ? 'exception'
        : status === 'erased'
          ? 'deleted'
          : 'incomplete';
  const diagnostics = [`Case ${caseId} is ${String(status)}`, text(error)].filter(Boolean).join(': ');
  return {
    resourceType: 'OperationOutcome',
    id,
    issue: [{ severity: code === 'incomplete' ? 'information' : 'error', code, diagnostics }],
  };
}
