/** An object that is neither null nor a list. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Undefined where the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function withoutUndefined<Fields extends object>(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Fields;
}

/** Later trees win, wherever they have a value. Maps merge; lists and other values are replaced. */
export function mergeTrees(trees: readonly (object | undefined)[]): Record<string, unknown> {
  const merged: Record<string, unknown> = {};
  for (const [key, value] of trees.flatMap((tree) => Object.entries(tree ?? {}))) {
    const earlier = merged[key];
    if (value !== undefined) merged[key] = isRecord(earlier) && isRecord(value) ? mergeTrees([earlier, value]) : value;
  }
  return merged;
}
