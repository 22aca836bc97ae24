// HL7 table 0112 and the US patient discharge status (NUBC), FHIR's discharge-disposition, and their usual names.
const DIED = /^(2[02-9]|4[0-2]|exp)$/i;
/** It wins over the place that a name may also hold, as in "Died in hospice" and "Funeral home". */
const NAMED_DEAD = /(?<!\bnot )\b(died|dead|death|deceased|expired|morgue|mortuary|funeral)\b/i;
/** Hospice (50, 51 and `hosp`) is among these. "Still a patient" (09, 30 to 39) and "other" are not. */
const LEFT_ALIVE =
  /^(0?[1-8]|1\d|43|5[01]|6[1-69]|70|8[1-9]|9[0-5]|home|alt-home|other-hcf|hosp|long|aadvice|psy|rehab|snf)$/i;
const NAMED_ALIVE = /\b(home|hospice|skilled nursing|rehab\w*|against (medical )?advice|long.term|assisted living)\b/i;
/** Table 0112 calls it expired, but in the US it now means law-enforcement custody (ResDAC). */
const CUSTODY = '21';

/**
 * Whether a discharge disposition, given as its codes and names, means death. Undefined where it does not say.
 * `isDeceased` is the same message's death indicator.
 */
export function dispositionOf(words: readonly string[], isDeceased?: boolean): boolean | undefined {
  if (words.some((word) => DIED.test(word) || NAMED_DEAD.test(word))) return true;
  if (words.includes(CUSTODY)) return isDeceased === true;
  return words.some((word) => LEFT_ALIVE.test(word) || NAMED_ALIVE.test(word)) ? false : undefined;
}
