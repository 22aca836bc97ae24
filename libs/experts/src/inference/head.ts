import { join } from 'node:path';
import { z } from 'zod';
import { ConsiliumError } from '#engine';
import { logit } from '../maths';
import type { FusionInput, FusionResult, HeadSummary } from '../pure';
import { riskOf } from './assessor';
import type { OnnxPool } from './onnx-pool';

/** The experts' log-odds are now `slope` times those that a head was fitted on, plus `intercept`. `shift` is the head's own. */
export const headScaleSchema = z.object({ slope: z.number().positive(), intercept: z.number(), shift: z.number() });
export type HeadScale = z.infer<typeof headScaleSchema>;
export const SAME_SCALE: HeadScale = { slope: 1, intercept: 0, shift: 0 };

export const headFile = (id: string): string => `head-${id}.onnx`;

/** The experts-only log-odds, each expert's log-odds and embedding, the report's fields, and last its embedding. */
export function headFeatures(
  head: Pick<HeadSummary, 'experts' | 'fields'>,
  input: FusionInput,
  { slope, intercept }: HeadScale = SAME_SCALE,
): Float32Array {
  const logOddsOf = (risk: number): number => (logit(risk) - intercept) / slope;
  const need = <Value>(value: Value | undefined, what: string): Value => {
    if (value === undefined) throw new ConsiliumError(`the report-aware head needs ${what}`);
    return value;
  };
  const experts = head.experts.map((name) => need(input.experts.experts[name], `the expert ${name}`));
  return Float32Array.from([
    logOddsOf(input.experts.risk),
    ...experts.flatMap(({ risk, embedding }) => [logOddsOf(risk), ...embedding]),
    ...head.fields.map((name) => need(input.fields[name], `the field ${name}`)),
    ...input.reportEmbedding,
  ]);
}

export async function fuse(
  pool: OnnxPool,
  folder: string,
  head: HeadSummary,
  input: FusionInput,
  scale: HeadScale = SAME_SCALE,
): Promise<FusionResult> {
  const data = headFeatures(head, input, scale);
  const outputs = await pool.run(join(folder, headFile(head.id)), { features: { dims: [1, data.length], data } });
  return { risk: riskOf(scale.slope * Number(outputs.logit!.data[0]) + scale.intercept + scale.shift) };
}
