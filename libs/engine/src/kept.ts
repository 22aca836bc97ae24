/**
 * A place in an object for a value that is worked out from it. A WeakMap would do, but an entry whose value leads back
 * to its key outlives every minor collection, and so fills the old heap with garbage.
 */
export class Kept<Value extends object> {
  #value?: Value;

  once(compute: () => Value): Value {
    return (this.#value ??= compute());
  }
}
