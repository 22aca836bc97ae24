/** How far a partition may be committed while its messages finish in any order. */
export class PartitionProgress {
  /** Oldest first. */
  private readonly unfinished = new Set<bigint>();
  private next?: bigint;
  private committed?: bigint;

  /** Whether the offset lies ahead. If it does not, the partition has started over, and needs new bookkeeping. */
  expects(offset: string): boolean {
    return this.next === undefined || BigInt(offset) >= this.next;
  }

  start(offset: string): void {
    this.committed ??= BigInt(offset);
    this.unfinished.add(BigInt(offset));
    this.passOver(offset);
  }

  /** For offsets that hold no message, such as a transaction's marker. */
  passOver(offset: string): void {
    this.next = BigInt(offset) + 1n;
  }

  finish(offset: string): void {
    this.unfinished.delete(BigInt(offset));
  }

  /** Where a successor must begin, if that has moved since the last commit. */
  uncommitted(): string | undefined {
    const point = this.unfinished.values().next().value ?? this.next;
    return point === this.committed ? undefined : point?.toString();
  }

  markCommitted(offset: string): void {
    this.committed = BigInt(offset);
  }
}
