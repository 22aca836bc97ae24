import { seededRandom } from '#engine';
import { hl7At, message, obr, obx } from '#test/feed-messages';

/** Starts the ids of the patients who will be erased, so that one search finds any trace of them. */
export const ERASED_MARK = 'gone-';

const CASE_HOURS = [4, 20, 40];
const CORRECTION_HOUR = 44;
/** The third passes a set hour, so the panel sits during the stay and again at its end. */
const STAY_HOURS = [6, 20, 30];

export interface Pulse {
  readonly hour: number;
  readonly value: number;
}

export interface Patient {
  readonly caseId: string;
  readonly route: 'cases' | 'observations' | 'mllp';
  /** One is sent in each turn. */
  readonly messages: readonly string[];
  /** What the product must know once it has had them all. */
  readonly pulses: readonly Pulse[];
  /** After the last message. */
  readonly isErased: boolean;
}

export interface Census {
  readonly cases: number;
  /** Half come over MLLP, and half over Kafka. */
  readonly stays: number;
  /** Further cases, and as many further stays, that are erased on the way. */
  readonly erased: number;
}

export const patientIdOf = (caseId: string): string => `${caseId}-patient`;

const nativeOf = (caseId: string, rest: object): string =>
  JSON.stringify({ caseId, patientId: patientIdOf(caseId), ...rest });

const observationsOf = ({ hour, value }: Pulse) => [
  { variable: 'heart_rate', hour, value },
  { variable: 'lactate', hour, value: lactateWith(value) },
];

/** Critical in about one of ten. */
const lactateWith = (pulse: number): number => (pulse > 113 ? 6 : 1.5);

/** Sent twice, and one in five then again with a later value. */
function wholeCase(caseId: string, number: number, pulseAt: (hour: number) => Pulse): Omit<Patient, 'isErased'> {
  const versionOf = (pulses: Pulse[]) =>
    nativeOf(caseId, { profile: { age: 25 + (number % 65) }, observations: pulses.flatMap(observationsOf) });
  const first = CASE_HOURS.map(pulseAt);
  const pulses = number % 5 === 0 ? [...first, pulseAt(CORRECTION_HOUR)] : first;
  const messages = [first, first, ...(pulses === first ? [] : [pulses])].map(versionOf);
  return { caseId, route: 'cases', messages, pulses };
}

function liveStay(caseId: string, number: number, pulseAt: (hour: number) => Pulse): Omit<Patient, 'isErased'> {
  const pulses = STAY_HOURS.map(pulseAt);
  if (number % 2 === 0) {
    const values = pulses.map((pulse) => ({ observations: observationsOf(pulse) }));
    const fragments = [{ profile: { age: 70, ward: 'MICU' } }, ...values, { discharged: true }];
    return { caseId, route: 'observations', messages: fragments.map((it) => nativeOf(caseId, it)), pulses };
  }
  const sent = { visit: caseId, patient: patientIdOf(caseId), ward: 'MICU', admitted: hl7At(0) };
  const results = pulses.map(({ hour, value }) => {
    const values = [obx('8867-4^^LN', value), obx('2524-7^^LN', lactateWith(value), { 6: 'mmol/L' })];
    return message('ORU^R01', hour, sent, obr(hour, { 3: `order-${hour}` }), ...values);
  });
  const messages = [message('ADT^A01', 0, sent), ...results, message('ADT^A03', STAY_HOURS.at(-1)! + 1, sent)];
  return { caseId, route: 'mllp', messages, pulses };
}

/** Small synthetic patients, by the turn in which each first appears. Every kind is spread over all turns. */
export function admit({ cases, stays, erased }: Census, turns: number, seed: string): Patient[][] {
  const random = seededRandom(`${seed}/patients`);
  const pulseAt = (hour: number): Pulse => ({ hour, value: 60 + Math.floor(random() * 60) });
  const arrivals = Array.from({ length: turns }, (): Patient[] => []);
  const kinds = [
    { prefix: 'case-', count: cases, make: wholeCase },
    { prefix: 'stay-', count: stays, make: liveStay },
    { prefix: `${ERASED_MARK}case-`, count: erased, make: wholeCase },
    { prefix: `${ERASED_MARK}stay-`, count: erased, make: liveStay },
  ];
  for (const { prefix, count, make } of kinds) {
    for (let number = 0; number < count; number++) {
      const patient = make(`${prefix}${number}`, number, pulseAt);
      const isErased = prefix.startsWith(ERASED_MARK);
      // An erasure may come at any point of a stay, and before a case's first result.
      const length = isErased ? 1 + Math.floor(random() * patient.messages.length) : undefined;
      const turn = Math.floor((number * turns) / count);
      arrivals[turn]!.push({ ...patient, messages: patient.messages.slice(0, length), isErased });
    }
  }
  return arrivals;
}
