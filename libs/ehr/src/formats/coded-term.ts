import type { Term, Vocabulary } from '../meaning/terms';
import type { Entry } from '../pure/draft';

export interface Coding {
  readonly code?: string;
  readonly display?: string;
  readonly system?: string;
}

export interface CodedTerm {
  readonly name: string;
  readonly term: Term | 'ignore' | undefined;
  /** Set where only the display name was recognised. */
  readonly note?: Entry['note'];
}

const isLoinc = ({ code = '', system }: Coding): boolean =>
  /^\d+-\d$/.test(code) && (!system || /loinc|^ln$|113883\.6\.1$/i.test(system));
const isMimic = ({ code = '', system }: Coding): boolean =>
  /^(5\d{4}|22\d{4})$/.test(code) && (!system || /mimic|item/i.test(system));

/**
 * Finds the variable of a FHIR or HL7 code. A display name counts only where there is no standard code: "Glucose"
 * under an unknown LOINC code is glucose in urine, or in spinal fluid.
 */
export function findCoded(codings: readonly Coding[], vocabulary: Vocabulary): CodedTerm {
  const first = codings.find(({ code, display }) => code ?? display);
  const name =
    [first?.code, first?.display ?? codings.find(({ display }) => display)?.display].filter(Boolean).join(' ') ||
    'no code';
  const words = codings.flatMap(({ code, display }) => [code, display]).filter((word) => word !== undefined);
  const mapped = words.map((word) => vocabulary.findMapped(word)).find(Boolean);
  if (mapped) return { name, term: mapped };

  const standard = codings.filter((coding) => isLoinc(coding) || isMimic(coding));
  if (standard.length > 0) {
    const terms = standard.map(({ code = '' }) => vocabulary.find(code)).filter((term) => typeof term === 'object');
    // The vital-signs profile puts the general code for saturation beside the one that names the method.
    return { name, term: terms.find((term) => term.source) ?? terms[0] };
  }
  for (const word of words) {
    const term = /\p{L}/u.test(word) ? vocabulary.find(word) : undefined;
    if (typeof term === 'object')
      return { name, term, note: word === term.variable ? undefined : { kind: 'named', subject: term.variable } };
  }
  return { name, term: undefined };
}
