import { quantile } from '#evaluation/pure';

export interface Figure {
  readonly what: string;
  /** One value for each repeat. */
  readonly values: readonly number[];
  readonly unit: string;
  readonly target?: string;
}

export interface Plan {
  readonly repeats: number;
  /** Shrinks every row, to try the benchmark itself. Its figures mean little. */
  readonly quick: boolean;
  /** How many are open at once in the row `ward`. */
  readonly stays?: number;
  /** A commit, or a built folder, that takes turns with this one in the row `embedded`. */
  readonly against?: string;
}

export type Row = (plan: Plan) => Promise<Figure[]>;

const rounded = (value: number): string =>
  Number(value.toPrecision(3)).toLocaleString('en', { maximumFractionDigits: 4 });

export function formatFigure({ what, values, unit, target }: Figure): string {
  const spread =
    values.length > 1
      ? ` (${rounded(Math.min(...values))} to ${rounded(Math.max(...values))}, n=${values.length})`
      : '';
  return `${what.padEnd(66)} ${rounded(quantile([...values], 0.5))} ${unit}${spread}${target ? `  [target: ${target}]` : ''}`;
}

export async function repeated<Value>(times: number, measure: () => Promise<Value>): Promise<Value[]> {
  const values: Value[] = [];
  while (values.length < times) values.push(await measure());
  return values;
}

export async function secondsOf(action: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await action();
  return (performance.now() - startedAt) / 1000;
}
