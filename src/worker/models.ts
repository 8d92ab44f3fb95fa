import { anthropicModel } from '../model/anthropic.js';
import { outputLimits, type Model } from '../model/model.js';
import { abortable } from '../protocol/async.js';
import type { ModelConfig } from '../protocol/config.js';
import type { Load } from './load.js';

/** The adapter for a model's configuration. All but Anthropic's load with the first request. */
export function openModel(config: ModelConfig, origin: string, load: Load): Model {
  const { id, respond, contextWindow = respond ? 200_000 : 128_000 } = config;
  if (!respond && config.provider !== 'openai') return anthropicModel(config, origin);

  const provider = respond ? 'page' : 'openai';
  const maxTokens = outputLimits(contextWindow, config.maxTokens);
  const open = async () =>
    respond
      ? (await load('page-model')).pageModel(respond, maxTokens.usual)
      : (await load('openai')).chatCompletions(config, origin);
  let generate: Model['generate'] | undefined;
  return {
    id: `${provider}:${id}`,
    name: { provider, model: id },
    contextWindow,
    maxTokens,
    async generate(request, signal, onDelta) {
      generate ??= await abortable(open(), signal);
      return generate(request, signal, onDelta);
    },
  };
}
