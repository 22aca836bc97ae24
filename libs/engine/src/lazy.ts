/**
 * V8 keeps the getter of an object literal in the old heap. All that the getter closes over then survives every minor
 * collection, long after the object has gone. A getter that all objects share holds nothing.
 */
class Lazy {
  static readonly FIELD: PropertyDescriptor = {
    enumerable: true,
    get(this: Lazy): unknown {
      return (this.#value ??= this.#compute());
    },
  };

  readonly #compute: () => unknown;
  #value?: unknown;

  constructor(compute: () => unknown) {
    this.#compute = compute;
  }
}

/** A copy of `fields` with one more, which is worked out when it is first read. */
export function withLazy<Fields extends object, Name extends string, Value>(
  fields: Fields,
  name: Name,
  compute: () => Value,
): Fields & Readonly<Record<Name, Value>> {
  const copy = Object.defineProperty(new Lazy(compute), name, Lazy.FIELD);
  return Object.assign(copy as object, fields) as Fields & Record<Name, Value>;
}
