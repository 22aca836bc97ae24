const COMMAND = /(^|[\s`'"(])(--[a-z]{3}|consilium [a-z])/;
/** Before a sentence, or a clause that can be left out. */
const BOUNDARY = /(?=[.:;] |, or |, then |\n)/;

/**
 * The platform words its causes and warnings once, for the terminal too, and some are part of the record. This leaves
 * out their advice on commands and flags, which is of no use in a browser. What went wrong comes first, and stays.
 */
export function withoutCommands(text: string): string {
  if (!COMMAND.test(text)) return text;
  const [first = '', ...clauses] = text
    .replace(/ \([^()]*\)/g, (aside) => (COMMAND.test(aside) ? '' : aside))
    .split(BOUNDARY);
  const kept = first + clauses.filter((clause) => !COMMAND.test(clause)).join('');
  return text.endsWith('.') && !kept.endsWith('.') ? `${kept}.` : kept;
}
