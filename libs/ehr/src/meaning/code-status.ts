/** SNOMED CT, ICD-10-CM and HL7 table 0435, and the usual words. */
const LIMITED =
  /^(304253006|Z66)$|\b(dnr|dni|dnar|dnacpr|cmo)\b|do not (attempt )?(cpr|resusc|intub)|not for (attempted )?(cpr|resusc|cardiopulm)|comfort (care|measures)|allow natural death|no cpr/i;
const FULL = /^304252001$|^(code status\W+)?(full (code|resuscitation|treatment)|for (cpr|resuscitation))\b/i;
const UNSETTLED = /\b(no|not|non)[ -](dnr|dni)|discuss|revo[kc]|rescind|revers|cancel|consider|pending/i;

/** 1 where some codes and names limit treatment, and 0 where they say that it is full. */
export function codeStatusIn(words: readonly string[]): 0 | 1 | undefined {
  if (words.some((word) => UNSETTLED.test(word))) return undefined;
  const [isLimited, isFull] = [LIMITED, FULL].map((pattern) => words.some((word) => pattern.test(word)));
  return isLimited === isFull ? undefined : isLimited ? 1 : 0;
}
