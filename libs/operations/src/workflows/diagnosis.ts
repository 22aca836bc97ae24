import { InputError, UsageError } from '#engine';
import {
  agentsOf,
  diagnosisCaseSchema,
  diagnosisWorkflow,
  planOf,
  resultOf,
  type DiagnosisCase,
  type DiagnosisState,
} from '#diagnosis';
import { optionsSchema, roleOverrides, tuned, type DiagnosisOptions } from '../diagnosis/options';
import { diagnosisReport } from '../diagnosis/report';
import { readPrompts } from '../package-files';
import { graphs } from '../resources/graph';
import { pinModels } from '../resources/llm';
import type { WorkflowRegistration } from './registration';

export const registration: WorkflowRegistration<DiagnosisState, DiagnosisOptions, DiagnosisCase> = {
  versions: [diagnosisWorkflow],
  optionsSchema,

  async pin(options, platform) {
    const { shippedVariant } = await import('../diagnosis/variants.js');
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
  },

  async readMessage(body) {
    const { readCaseMessage } = await import('../diagnosis/input/read-cases.js');
    return readCaseMessage(body);
  },

  alterInput(input, key, value) {
    if (key !== 'case_vignette' && key !== 'gt_diagnosis') return undefined;
    const { data } = diagnosisCaseSchema.safeParse({
      ...input,
      [key === 'gt_diagnosis' ? 'truth' : 'vignette']: value,
    });
    if (!data) throw new InputError(`${key} is empty or too long`);
    return data;
  },

  result: ({ state }) => resultOf(state),
  report: diagnosisReport,
};
