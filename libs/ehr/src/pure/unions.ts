/** Sets of numbers that can be joined. A set is known by its lowest number. */
export class Unions {
  private readonly parents = new Map<number, number>();

  rootOf(member: number): number {
    let root = member;
    while (this.parents.has(root)) root = this.parents.get(root) ?? root;
    if (root !== member) this.parents.set(member, root);
    return root;
  }

  join(a: number, b: number): void {
    const [ours, theirs] = [this.rootOf(a), this.rootOf(b)];
    if (ours !== theirs) this.parents.set(Math.max(ours, theirs), Math.min(ours, theirs));
  }

  /** Joins the candidates' set, unless they are of several. */
  joinOnly(member: number, candidates: readonly number[]): void {
    const [only, ...others] = new Set(candidates.map((it) => this.rootOf(it)));
    if (only !== undefined && others.length === 0) this.join(member, only);
  }
}
