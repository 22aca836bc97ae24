import { hash } from 'node:crypto';

/** Numbers in [0, 1) that depend on the seed alone (the sfc32 generator). */
export function seededRandom(seed: string | number): () => number {
  const bytes = hash('sha256', String(seed), 'buffer');
  let [a, b, c, counter] = [0, 4, 8, 12].map((offset) => bytes.readInt32LE(offset)) as [number, number, number, number];
  return () => {
    const sum = (a + b + counter) | 0;
    counter = (counter + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + sum) | 0;
    return (sum >>> 0) / 2 ** 32;
  };
}
