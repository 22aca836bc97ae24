export interface Difference {
  /** Such as `experts.retain` or `seats[1].department`. */
  readonly path: string;
  readonly before: unknown;
  readonly after: unknown;
}

/** Every leaf at which two JSON values differ. */
export function* differences(before: unknown, after: unknown, path = ''): Generator<Difference> {
  if (!isContainer(before) || !isContainer(after) || Array.isArray(before) !== Array.isArray(after)) {
    if (before !== after) yield { path, before, after };
    return;
  }
  for (const name of new Set([...Object.keys(before), ...Object.keys(after)])) {
    const inner = Array.isArray(before) ? `${path}[${name}]` : path ? `${path}.${name}` : name;
    yield* differences(before[name], after[name], inner);
  }
}

/** The first difference between a recorded value and the one derived again, in words. */
export function describeDifference(recorded: unknown, derived: unknown): string | undefined {
  const [first] = differences(recorded, derived);
  if (!first) return undefined;
  const [was, is] = [first.before, first.after].map((value) => JSON.stringify(value) ?? 'nothing') as [string, string];
  let common = 0;
  while (common < was.length && was[common] === is[common]) common++;
  const from = Math.max(0, common - 30);
  const excerpt = (text: string): string =>
    `${from ? '…' : ''}${text.slice(from, from + 100)}${text.length > from + 100 ? '…' : ''}`;
  return `${first.path || 'the data'} is recorded as ${excerpt(was)}, but derives as ${excerpt(is)}`;
}

function isContainer(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}
