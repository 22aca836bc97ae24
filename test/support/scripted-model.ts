import type { Port } from '#engine';
import {
  chooseModels,
  llmSettingsSchema,
  type ChatRequest,
  type ChatResult,
  type ModelsPin,
  type Roles,
} from '#llm/pure';
import { SCRIPTED_MODEL, ScriptedEndpoint, type EndpointOptions } from '../../libs/llm/src/scripted/endpoint';
import { replyTo, scriptedCall, type ScriptedAnswer, type ScriptedCall } from '../../libs/llm/src/scripted/script';

export type { EndpointCall, Fault, ScriptedEndpoint } from '../../libs/llm/src/scripted/endpoint';

/** A real HTTP endpoint on a free port. By default it makes a valid answer from each request's schema. */
export function startScriptedModel(options?: EndpointOptions): Promise<ScriptedEndpoint> {
  return ScriptedEndpoint.start(options);
}

/** The pin of a scripted model for each role. `settings` are those of the `llm` section. */
export function scriptedModels(roles: Roles, settings: object = {}): ModelsPin {
  return chooseModels(
    llmSettingsSchema.parse({ url: 'http://127.0.0.1/v1', model: SCRIPTED_MODEL, ...settings }),
    roles,
  )!;
}

export interface PortCall extends ScriptedCall {
  readonly request: ChatRequest;
  readonly step: string;
  readonly attempt: number;
}

/** The same answers with no HTTP, as the `chat` port of `simulate`. */
export function scriptedPort(
  script: { answer?: (call: PortCall) => ScriptedAnswer | Promise<ScriptedAnswer> } = {},
): Port<ChatRequest, ChatResult> & { readonly calls: PortCall[] } {
  const calls: PortCall[] = [];
  return {
    calls,
    async perform(request, { step, attempt }) {
      const call = { ...scriptedCall(request.model, request.messages, request.schema), request, step, attempt };
      calls.push(call);
      const { content, ...usage } = replyTo(call, await script.answer?.(call));
      return { content, finishReason: 'stop', usage };
    },
  };
}
