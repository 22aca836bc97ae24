import { markup, type Markup } from '#evaluation';

/** Select Graphic Rendition, ECMA-48 section 8.3.117. */
const WEIGHTS: Readonly<Record<string, string>> = { 0: '', 1: 'bold', 2: 'dim', 22: '' };
const COLOURS: Readonly<Record<string, string>> = { 0: '', 31: 'red', 32: 'green', 33: 'yellow', 39: '' };
// eslint-disable-next-line no-control-regex
const RENDITION = /\x1b\[(\d+)m/;

/** A terminal's report with its emphasis kept, so that every workflow prints with no code of its own. */
export function typeset(report: string): Markup[] {
  let [weight, colour] = ['', ''];
  return report.split(RENDITION).flatMap((part, index) => {
    if (index % 2 === 0)
      return weight || colour ? markup`<span class="${weight} ${colour}">${part}</span>` : markup`${part}`;
    [weight, colour] = [WEIGHTS[part] ?? weight, COLOURS[part] ?? colour];
    return [];
  });
}
