import type { Term } from '../meaning/terms';
import { type CodedTerm, type Coding, findCoded } from './coded-term';
import type { ReadContext } from './reader';

const VENTILATION: Term = { variable: 'mechanical_ventilation' };
/** Procedures that are about support, and are not it. */
const NOT_SUPPORT =
  /non[- ]?invasive|\b(niv|cpap|bipap)\b|catheter|access|fistula|educat|plan|refer|assess|wean|trial|fail|attempt|gastric/i;
/** `value` is set for a procedure that switches support on or off, and is over in minutes itself. */
const PROCEDURES: readonly { readonly pattern: RegExp; readonly term: Term; readonly value?: 0 | 1 }[] = [
  { pattern: /^309812005$|extubation|removal of endotracheal tube/i, term: VENTILATION, value: 0 },
  { pattern: /^112798008$|intubation|insertion of endotracheal tube/i, term: VENTILATION, value: 1 },
  { pattern: /(mechanical|invasive|artificial) (ventilation|respiration)/i, term: VENTILATION },
  {
    pattern: /\b(c[rk]rt|cvvh(df?)?)\b|dialysis|ha?emo(dia)?filtration|(renal|kidney) replacement/i,
    term: { variable: 'renal_replacement' },
  },
];
const SUPPORT = new Set(['mechanical_ventilation', 'renal_replacement', 'sedation', 'treatment_limit']);

/** The support that a procedure gives, starts or ends. */
export function findProcedure(codings: readonly Coding[], { vocabulary }: ReadContext): CodedTerm & { value?: 0 | 1 } {
  const { name, term } = findCoded(codings, vocabulary);
  if (term === 'ignore' || SUPPORT.has(term?.variable ?? '')) return { name, term };
  const words = codings.flatMap(({ code, display }) => [code, display]).filter((word) => word !== undefined);
  const found = words.some((word) => NOT_SUPPORT.test(word))
    ? undefined
    : PROCEDURES.find(({ pattern }) => words.some((word) => pattern.test(word)));
  return { name, term: found?.term, value: found?.value };
}
