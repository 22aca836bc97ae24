import { FIELDS } from './meaning/fields';
import { Vocabulary } from './meaning/terms';
import { plural } from './pure/notes';
import type { InputReport, Unread } from './summary';

const HEAD = `# A draft of this site's mapping. As it stands it changes nothing.
# Finish a line by writing its meaning after the colon, and removing the # before it. Then pass the file with --mapping.
# A meaning is a variable (consilium inspect --variables), { variable: creatinine, unit: umol/L }, ignore, or one of:
# ${FIELDS.join(', ')}
`;

/** Words that leave a measurement what it is. Any other may change it, as in `urine sodium` or `HR alarm`. */
const FILLER = /^(serum|plasma|blood|lab|level|value|result|measured|\d+)$/i;
/** Much of Europe writes RR, after Riva-Rocci, for the blood pressure. */
const RIVA_ROCCI = /^rr ?(sys|dia)(t|s|st)?(ol\p{L}*)?(?= |$)/iu;

function guessVariable(name: string, vocabulary: Vocabulary): string | undefined {
  const words = name.split(/[^\p{L}\p{N}]+/u).filter((word) => word !== '' && !FILLER.test(word));
  const bare = words.join(' ').replace(RIVA_ROCCI, 'BP $1');
  const term = /\p{L}{2}/u.test(bare) ? vocabulary.find(bare) : undefined;
  return typeof term === 'object' ? term.variable : undefined;
}

/**
 * A mapping with a line for each thing that was not understood. Every line is a comment, guesses included: a name that
 * looks like a variable's may be that of another specimen, and only a person at the site can tell.
 */
export function draftMapping({ unread, suspiciousUnits, notes }: InputReport): string {
  const vocabulary = new Vocabulary();
  const line = ({ kind, name, code, count, cases, units }: Unread): string => {
    const guess = guessVariable(name, vocabulary);
    const remarks = [
      name !== code && name,
      kind === 'code' && plural(count, 'value') + (cases > 0 ? ` in ${plural(cases, 'case')}` : ''),
      units.length > 0 && `in ${units.join(', ')}`,
      guess && `perhaps ${guess}`,
    ].filter(Boolean);
    return `  # ${JSON.stringify(code)}: ${remarks.length > 0 ? ` # ${remarks.join('; ')}` : ''}`;
  };
  const units = suspiciousUnits.map(
    ({ variable, likely }) =>
      `  # ${variable}: { variable: ${variable}, unit: ${likely} } # the numbers fit this unit; use the export's name for it`,
  );
  const lacksSex = notes.some(({ kind, subject }) => kind === 'profile' && subject === 'sex');
  return [
    HEAD,
    ...['columns:', ...unread.filter(({ kind }) => kind !== 'code').map(line)],
    ...['variables:', ...units, ...unread.filter(({ kind }) => kind === 'code').map(line)],
    ...(lacksSex
      ? ['# Some values of sex were not understood, and sites disagree on these:', '# sex: { 1: male, 2: female }']
      : []),
    '# icu: [] # the wards that mean intensive care',
    '# timezone: Europe/Berlin # the zone of times that state none',
    '',
  ].join('\n');
}
