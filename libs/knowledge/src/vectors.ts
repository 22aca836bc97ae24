export function toBytes(values: Float32Array | Uint32Array): Buffer {
  return Buffer.from(values.buffer, values.byteOffset, values.byteLength);
}

/** Copies, because a buffer's offset need not be a multiple of four. */
export function alignedCopy(bytes: Uint8Array): ArrayBuffer {
  return new Uint8Array(bytes).buffer;
}

export function innerProduct(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i]! * b[i]!;
  return sum;
}

/** The inner product of `query` with each row. Four rows at a time, whose additions the processor can overlap. */
export function innerProducts(query: Float32Array, rows: Float32Array): Float64Array {
  const width = query.length;
  const weights = Float64Array.from(query);
  const products = new Float64Array(rows.length / width);
  let row = 0;
  for (; row + 4 <= products.length; row += 4) {
    const start = row * width;
    let a = 0;
    let b = 0;
    let c = 0;
    let d = 0;
    for (let i = 0; i < width; i++) {
      const weight = weights[i]!;
      a += weight * rows[start + i]!;
      b += weight * rows[start + width + i]!;
      c += weight * rows[start + 2 * width + i]!;
      d += weight * rows[start + 3 * width + i]!;
    }
    products[row] = a;
    products[row + 1] = b;
    products[row + 2] = c;
    products[row + 3] = d;
  }
  for (; row < products.length; row++) products[row] = innerProduct(query, rows.subarray(row * width));
  return products;
}
