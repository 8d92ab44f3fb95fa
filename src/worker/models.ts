import { anthropicModel } from '../model/anthropic.js';
import { outputLimits, type Model } from '../model/model.js';
import { pageModel } from '../model/page-model.js';
import { abortable } from '../protocol/async.js';
import type { ModelConfig } from '../protocol/config.js';
import type { Load } from './load.js';

/** The adapter for a model's configuration. */
export function openModel(config: ModelConfig, origin: string, load: Load): Model {
  if (config.respond) return pageModel(config, config.respond);
  if (config.provider !== 'openai') return anthropicModel(config, origin);

  const { id, contextWindow = 128_000 } = config;
  let generate: Model['generate'] | undefined;
  return {
    id: `openai:${id}`,
    name: { provider: 'openai', model: id },
    contextWindow,
    maxTokens: outputLimits(contextWindow, config.maxTokens),
    async generate(request, signal, onDelta) {
      generate ??= (await abortable(load('openai'), signal)).chatCompletions(config, origin);
      return generate(request, signal, onDelta);
    },
  };
}
