import { stripVTControlCharacters } from 'node:util';
import { SingleBar } from 'cli-progress';
import type { InputOptions } from '#ehr';
import { printable } from '#engine';
import type { Progress } from '#experts';

export interface ProgressBar {
  tick(steps?: number): void;
  update(done: number): void;
  setTotal(total: number): void;
  stop(): void;
}

const CLEAR_LINE = '\r\x1b[2K';
const LOG_EVERY_MS = 30_000;
const runningBars = new Set<() => string>();
let activeBar: SingleBar | undefined;

function writeLine(stream: NodeJS.WriteStream, line: string): void {
  const sharesLine = activeBar !== undefined && stream.isTTY;
  if (sharesLine) process.stderr.write(CLEAR_LINE);
  stream.write(`${line}\n`);
}

/** A result, on standard output. The caller makes outside text printable, since the line may hold colours. */
export function print(line: string): void {
  writeLine(process.stdout, line);
}

export function printJson(value: unknown): void {
  // JSON leaves these as they are, and a terminal would act on them.
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  print(JSON.stringify(value).replace(/[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g, escape));
}

/** Anything but a result, on standard error. */
export function warn(line: string): void {
  writeLine(process.stderr, printable(line));
}

export function oneLine(cell: string | number | boolean | null | undefined): string {
  return printable(String(cell ?? '')).replace(/\s+/g, ' ');
}

/** The cut is marked, or a lactate of 12 could be read as 1. */
export function shortened(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

/** Aligned columns. The first row is the heading. */
export function table(rows: readonly (readonly (string | number | boolean | null | undefined)[])[]): string {
  const cells = rows.map((row) =>
    row.map((cell) => oneLine(typeof cell === 'string' ? stripVTControlCharacters(cell) : cell)),
  );
  const widths: number[] = [];
  cells.forEach((row) => row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length))));
  return cells
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

export function percent(risk: unknown): string {
  return typeof risk === 'number' ? `${(risk * 100).toFixed(1)}%` : '';
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

/**
 * Drawn on standard error, and only on a terminal. Until the total is known, it shows the count alone. A bar that
 * starts while another runs takes its line until it stops.
 */
export function progressBar(label: string, total?: number): ProgressBar {
  let knownTotal = total;
  let done = 0;
  const startedAt = Date.now();
  const draw = (): string => {
    const seconds = (Date.now() - startedAt) / 1000;
    const pace = `${Math.round(seconds)} s${done > 0 ? `, ${(done / seconds).toFixed(1)}/s` : ''}`;
    if (!knownTotal) return `${label} ${done}  ${pace}`;
    const filled = Math.round(24 * Math.min(1, done / knownTotal));
    return `${label} ${'█'.repeat(filled)}${'░'.repeat(24 - filled)} ${done}/${knownTotal}  ${pace}`;
  };
  runningBars.add(draw);
  if (process.stderr.isTTY && !activeBar) {
    const format = (): string => [...runningBars].at(-1)?.() ?? '';
    activeBar = new SingleBar({
      stream: process.stderr,
      clearOnComplete: true,
      forceRedraw: true,
      linewrap: true,
      format,
    });
    activeBar.start(1, 0);
  }
  return {
    tick: (steps = 1) => void (done += steps),
    update: (value) => void (done = value),
    setTotal: (value) => void (knownTotal = value),
    stop: () => {
      runningBars.delete(draw);
      if (runningBars.size > 0) return;
      activeBar?.stop();
      activeBar = undefined;
    },
  };
}

/** Ticks the bar for each item, and stops it however the loop ends. */
export async function* withProgress<Item>(items: AsyncIterable<Item>, bar: ProgressBar): AsyncGenerator<Item> {
  try {
    for await (const item of items) {
      bar.tick();
      yield item;
    }
  } finally {
    bar.stop();
  }
}

/** A bar of a table's rows, whose total is estimated from the bytes read. A log gets a line every half minute. */
export const readingProgress: NonNullable<InputOptions['progress']> = (label) => {
  const bar = progressBar(label);
  let loggedAt = Date.now();
  return {
    stop: () => bar.stop(),
    update(rows, share) {
      bar.update(rows);
      if (share) bar.setTotal(Math.max(rows, Number(Math.round(rows / share).toPrecision(2))));
      if (process.stderr.isTTY || Date.now() - loggedAt < LOG_EVERY_MS) return;
      loggedAt = Date.now();
      warn(`${label}: ${counted(rows, 'row')}${share ? `, ${percent(share)}` : ''}`);
    },
  };
};

/** One bar at a time on a terminal, and a line for each phase in a log. */
export function phases(): { progress: Progress; stop: () => void } {
  let bar: ProgressBar | undefined;
  const progress: Progress = (phase) => {
    bar?.stop();
    if (!process.stderr.isTTY) warn(`${phase}...`);
    const own = (bar = progressBar(oneLine(phase)));
    return (done, total) => {
      own.setTotal(total);
      own.update(done);
    };
  };
  return { progress, stop: () => bar?.stop() };
}
