import { createColors } from 'picocolors';
import { printable } from '#engine';
import { fullBarOf, type Block, type Report, type Section, type Tone } from '#platform/report/report';

export interface TerminalStyle {
  readonly color: boolean;
  readonly width: number;
}

type Paint = (text: string) => string;

const WIDEST = 100;
const NARROWEST = 20;
const BAR_CELLS = 8;
const INDENTS = { headline: '', body: '  ', item: '  - ', detail: '    ' };
const COLOURS = { good: 'green', warn: 'yellow', danger: 'red', info: 'cyan', quiet: 'dim' } as const;

function terminalStyle(): TerminalStyle {
  const { isTTY, columns } = process.stdout;
  return { color: isTTY === true && process.stdout.hasColors(), width: Math.min(columns || WIDEST, WIDEST) };
}

/** A report as wrapped lines. All of its text passes through `printable`, since it comes from cases and models. */
export function reportText({ title, sections, footnotes }: Report, style = terminalStyle()): string {
  const { bold, dim } = createColors(style.color);
  const drawn = sections.filter(({ blocks }) => blocks.every(({ kind }) => kind !== 'chart'));
  return [
    ...wrap(title, '', bold, style),
    ...drawn.flatMap((section, index) => [...(index > 0 ? [''] : []), ...sectionLines(section, style)]),
    '',
    ...footnotes.flatMap((note) => wrap(note, '', dim, style)),
  ].join('\n');
}

export function sectionLines({ heading = '', blocks }: Section, style = terminalStyle()): string[] {
  const colors = createColors(style.color);
  const paintOf = (tone?: Tone): Paint => (tone ? colors[COLOURS[tone]] : String);
  const labelWidth = Math.max(...blocks.map((block) => (block.kind === 'text' ? (block.label?.length ?? 0) : 0)));
  const largest = fullBarOf(blocks);

  const linesOf = (block: Block): string[] => {
    if (block.kind === 'chart') return [];
    if (block.kind === 'warning') return wrap(block.text, '  ! ', paintOf('warn'), style);
    if (block.kind === 'bar') {
      const bar = (block.value < 0 ? '░' : '█').repeat(Math.ceil((Math.abs(block.value) / largest) * BAR_CELLS));
      return wrap(block.text, `  ${block.label} ${bar.padEnd(BAR_CELLS)} `, String, style);
    }
    const { text, label, level, tone } = block;
    const lead = INDENTS[level ?? 'body'] + (label === undefined ? '' : `${label.padEnd(labelWidth)} `);
    return wrap(text, lead, level === 'headline' ? (row) => colors.bold(paintOf(tone)(row)) : paintOf(tone), style);
  };
  return [...wrap(heading, '', colors.bold, style), ...blocks.flatMap(linesOf)];
}

/** `lead` starts the first line, and the others hang under its end. */
function wrap(text: string, lead: string, paint: Paint, { width }: TerminalStyle): string[] {
  const room = Math.max(NARROWEST, width - lead.length);
  const flat = printable(text).replace(/\s+/g, ' ').trim();
  const rows = flat.match(new RegExp(`\\S.{0,${room - 1}}(?= |$)|\\S+`, 'gu')) ?? [];
  return rows.map((row, index) => (index === 0 ? printable(lead) : ' '.repeat(lead.length)) + paint(row));
}
