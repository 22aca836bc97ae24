import { agentsOf, planOf, tuned, type DiagnosisOptions, type DiagnosisPins } from '#diagnosis';
import { UsageError } from '#engine';
import { readPrompts } from '../package-files';
import type { Platform } from '../platform';
import { graphs } from '../resources/graph';
import { pinModels } from '../resources/llm';
import { roleOverrides } from './providers';
import { shippedVariant } from './variants';

export async function pinDiagnosis(options: DiagnosisOptions, platform: Platform): Promise<DiagnosisPins> {
  const variant = tuned(
    typeof options.variant === 'string' ? shippedVariant(options.variant) : options.variant,
    options,
  );
  const plan = planOf(variant);
  const agents = agentsOf(plan);
  const { llm } = platform.settings;
  const hasEndpoint = llm.url !== undefined || Object.keys(llm.providers).length > 0;
  const models = hasEndpoint && pinModels(platform, agents, roleOverrides(variant.agentModels ?? {}, agents, llm));
  if (!models) {
    throw new UsageError(
      'Diagnosis needs a language model. Set CONSILIUM_LLM_URL (a base URL ending in /v1) and CONSILIUM_LLM_MODEL, and CONSILIUM_LLM_API_KEY if the endpoint asks for one.',
    );
  }
  const graph = plan.graph.from === null ? {} : { graph: await (await platform.use(graphs)).pin(options.graph) };
  return { settings: options, plan, prompts: readPrompts('diagnosis'), models, ...graph };
}
