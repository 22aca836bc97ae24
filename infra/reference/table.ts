export const code = (text: string): string => `\`${text}\``;

/** A Markdown table. Prettier leaves these pages alone, so that a long cell does not pad every row. */
export function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [header, header.map(() => '---'), ...rows].map(line).join('\n');
}
