import { findVariable } from '#ehr/catalogue';
import { withoutCommands } from './without-commands';

/** A proper name and an abbreviation keep their capitals. */
const inSentence = (label: string): string =>
  /^(Glasgow|[A-Z][a-z]*[A-Z])/.test(label) ? label : label.charAt(0).toLowerCase() + label.slice(1);

/** A warning on a case's data, with each variable under its label. What the sender wrote stays in its quotes. */
export function noteText(warning: string): string {
  return withoutCommands(warning).replace(/"[^"]*"|\w+/g, (word) => {
    const label = findVariable(word)?.label;
    return label === undefined ? word : inSentence(label);
  });
}
