import type { EncoderPin } from '#knowledge/pure';
import type { Host } from '#platform';
import { knowledge } from '#platform/ports/knowledge';

export async function embed(host: Host, encoder: EncoderPin, text: string): Promise<Float32Array> {
  return (await host.use(knowledge)).embed(encoder, text);
}

export function cosine(a: Float32Array, b: Float32Array): number {
  return a.reduce((sum, value, index) => sum + value * b[index]!, 0) / (Math.hypot(...a) * Math.hypot(...b)) || 0;
}
