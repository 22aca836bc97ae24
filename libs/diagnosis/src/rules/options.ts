import { z } from 'zod';
import { withoutUndefined } from '#engine';
import { tuningSchema, variantSchema, type Variant } from './variant';

export const optionsSchema = tuningSchema.extend({
  variant: z
    .union([z.string(), variantSchema])
    .default('medxagent')
    .describe("A shipped name, or the keys of a variant's file. The other options go on top of it."),
  graph: z.string().optional().describe('The knowledge graph to use, by its name.'),
});

export type DiagnosisOptions = z.infer<typeof optionsSchema>;

export function tuned(variant: Variant, { variant: _name, graph: _graph, ...tuning }: DiagnosisOptions): Variant {
  return { ...variant, ...withoutUndefined(tuning), agentModels: { ...variant.agentModels, ...tuning.agentModels } };
}
