import { join } from 'node:path';
import { ConsiliumError } from '#engine';
import { logit } from '../maths';
import type { FusionInput, FusionResult, HeadSummary } from '../pure';
import { riskOf } from './assessor';
import type { OnnxPool } from './onnx-pool';

export const headFile = (id: string): string => `head-${id}.onnx`;

/** The experts-only log-odds, each expert's log-odds and embedding, the report's fields, and last its embedding. */
export function headFeatures(head: Pick<HeadSummary, 'experts' | 'fields'>, input: FusionInput): Float32Array {
  const need = <Value>(value: Value | undefined, what: string): Value => {
    if (value === undefined) throw new ConsiliumError(`the report-aware head needs ${what}`);
    return value;
  };
  const experts = head.experts.map((name) => need(input.experts.experts[name], `the expert ${name}`));
  return Float32Array.from([
    logit(input.experts.risk),
    ...experts.flatMap(({ risk, embedding }) => [logit(risk), ...embedding]),
    ...head.fields.map((name) => need(input.fields[name], `the field ${name}`)),
    ...input.reportEmbedding,
  ]);
}

export async function fuse(
  pool: OnnxPool,
  folder: string,
  head: HeadSummary,
  input: FusionInput,
): Promise<FusionResult> {
  const data = headFeatures(head, input);
  const outputs = await pool.run(join(folder, headFile(head.id)), { features: { dims: [1, data.length], data } });
  return { risk: riskOf(Number(outputs.logit!.data[0])) };
}
