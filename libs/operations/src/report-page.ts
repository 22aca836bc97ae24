import { createColors } from 'picocolors';
import { DISCLAIMER } from '#ehr/pure';
import { printable } from '#engine';
import type { DeliberationView } from './views';
import type { ReportStyle } from './workflows/registration';

const WIDEST = 110;
const NARROWEST = 20;

interface LineStyle {
  /** It starts the first line, and the others hang under its end. */
  readonly lead?: string;
  readonly paint?: (text: string) => string;
}

/** A report's lines, wrapped. Everything passes through `printable`, since the text comes from cases and models. */
export class ReportPage {
  readonly lines: string[] = [];
  readonly colors: ReturnType<typeof createColors>;
  private readonly width: number;

  constructor(style: ReportStyle) {
    this.colors = createColors(style.color);
    this.width = Math.min(style.width, WIDEST);
  }

  /** The first lines of a deliberation's report. */
  begin(title: string, { id, status, failure }: DeliberationView): void {
    const { bold, dim, red } = this.colors;
    this.write(title, { lead: '', paint: bold });
    this.write(`Deliberation ${id}, ${status}`, { lead: '', paint: dim });
    if (failure) this.write(`Failed at ${failure.step}: ${failure.cause}`, { lead: '', paint: red });
  }

  /** The whole report, closed by any footnotes and the disclaimer. */
  end(...footnotes: string[]): string {
    this.lines.push('');
    for (const note of [...footnotes, DISCLAIMER]) this.write(note, { lead: '', paint: this.colors.dim });
    return this.lines.join('\n');
  }

  heading(text: string): void {
    this.lines.push('');
    this.write(text, { lead: '', paint: this.colors.bold });
  }

  write(text: string, { lead = '  ', paint = String }: LineStyle = {}): void {
    const room = Math.max(NARROWEST, this.width - lead.length);
    const flat = printable(text).replace(/\s+/g, ' ').trim();
    const rows = flat.match(new RegExp(`\\S.{0,${room - 1}}(?= |$)|\\S+`, 'gu')) ?? [];
    this.lines.push(
      ...rows.map((row, index) => (index === 0 ? printable(lead) : ' '.repeat(lead.length)) + paint(row)),
    );
  }
}
