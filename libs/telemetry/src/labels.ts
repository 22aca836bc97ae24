const MOST_VALUES = 100;
const LONGEST_VALUE = 100;

/**
 * Keeps the number of series finite, whatever callers pass: a fork may name any model.
 * Past so many values of one label, new ones are counted under `other`.
 */
export class LabelGuard {
  private readonly seen = new Map<string, Set<string>>();

  constructor(private readonly mostValues = MOST_VALUES) {}

  bound<Name extends string>(labels: Readonly<Record<Name, string>>): Record<Name, string> {
    const bounded: Record<Name, string> = { ...labels };
    for (const name in labels) bounded[name] = this.admit(name, labels[name].slice(0, LONGEST_VALUE));
    return bounded;
  }

  private admit(name: string, value: string): string {
    const values = this.seen.get(name) ?? new Set();
    this.seen.set(name, values);
    if (values.size < this.mostValues) values.add(value);
    return values.has(value) ? value : 'other';
  }
}
