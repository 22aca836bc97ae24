import { DISCLAIMER } from '#engine';
import type { DeliberationView } from '../views';

/** What a deliberation says to a reader, as data. The terminal, the HTML file and the console each draw it. */
export interface Report {
  readonly title: string;
  readonly sections: readonly Section[];
  readonly footnotes: readonly string[];
}

export interface Section {
  readonly heading?: string;
  /** Lets a workflow's own page in the console place the section. */
  readonly name?: string;
  readonly blocks: readonly Block[];
}

export type Block = TextBlock | WarningBlock | BarBlock | ChartBlock;

export type Tone = 'good' | 'warn' | 'danger' | 'info' | 'quiet';

export interface TextStyle {
  /** It stands before the text. A section's labels form a column. */
  readonly label?: string;
  /** A `headline` is what a reader in a hurry must see. An `item` is one of a list. A `detail` belongs to the text above it. */
  readonly level?: 'headline' | 'item' | 'detail';
  readonly tone?: Tone;
}

export interface TextBlock extends TextStyle {
  readonly kind: 'text';
  readonly text: string;
  /** Another deliberation that the text speaks of, for a page to link to. */
  readonly deliberationId?: string;
}

export interface WarningBlock {
  readonly kind: 'warning';
  readonly text: string;
}

/** A signed amount. A section's bars share one scale. */
export interface BarBlock {
  readonly kind: 'bar';
  readonly value: number;
  /** The amount as it is written. */
  readonly label: string;
  readonly text: string;
}

/** The amount that fills a bar of this section. Never 0. */
export const fullBarOf = (blocks: readonly Block[]): number =>
  Math.max(...blocks.map((block) => (block.kind === 'bar' ? Math.abs(block.value) : 0)), 1e-9);

/** One series over the hours. A terminal leaves out a section that has any. */
export interface ChartBlock {
  readonly kind: 'chart';
  readonly label: string;
  readonly unit: string;
  /** In order of time, and at least one. */
  readonly points: readonly { readonly hour: number; readonly value: number }[];
  readonly reference: { readonly low?: number; readonly high?: number };
  readonly fromHour: number;
  readonly toHour: number;
}

/** Gathers a report from top to bottom. Text goes in as it is: whatever draws it makes it safe. */
export class ReportBuilder {
  private readonly sections: { heading?: string; name?: string; blocks: Block[] }[] = [{ blocks: [] }];

  constructor(
    private readonly title: string,
    { id, status, failure }: Pick<DeliberationView, 'id' | 'status' | 'failure'>,
  ) {
    this.text(`Deliberation ${id}, ${status}`, { tone: 'quiet' });
    if (failure) this.text(`Failed at ${failure.step}: ${failure.cause}`, { tone: 'danger' });
  }

  section(heading?: string, name?: string): void {
    this.sections.push({ heading, name, blocks: [] });
  }

  text(text: string, style: TextStyle = {}): void {
    if (text.trim()) this.add({ kind: 'text', text, ...style });
  }

  warning(text: string): void {
    this.add({ kind: 'warning', text });
  }

  add(block: Block): void {
    this.sections.at(-1)?.blocks.push(block);
  }

  end(...footnotes: string[]): Report {
    return { title: this.title, sections: this.sections, footnotes: [...footnotes, DISCLAIMER] };
  }
}
