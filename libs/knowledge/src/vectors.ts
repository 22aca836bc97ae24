export function toBytes(values: Float32Array | Uint32Array): Buffer {
  return Buffer.from(values.buffer, values.byteOffset, values.byteLength);
}

/** Copies, because a buffer's offset need not be a multiple of four. */
export function alignedCopy(bytes: Uint8Array): ArrayBuffer {
  return new Uint8Array(bytes).buffer;
}

/** The inner product of `query` with the row of `rows` that starts at `offset`. */
export function innerProduct(query: Float32Array, rows: Float32Array, offset = 0): number {
  // Four independent sums let the processor overlap the additions.
  let [a, b, c, d] = [0, 0, 0, 0];
  let i = 0;
  for (; i + 3 < query.length; i += 4) {
    a += query[i]! * rows[offset + i]!;
    b += query[i + 1]! * rows[offset + i + 1]!;
    c += query[i + 2]! * rows[offset + i + 2]!;
    d += query[i + 3]! * rows[offset + i + 3]!;
  }
  for (; i < query.length; i++) a += query[i]! * rows[offset + i]!;
  return a + b + c + d;
}
