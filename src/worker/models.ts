import { anthropicModel } from '../model/anthropic.js';
import type { Model } from '../model/model.js';
import { pageModel } from '../model/page-model.js';
import type { ModelConfig } from '../protocol/config.js';
import type { Load } from './load.js';

/** The adapter for a model's configuration. */
export function openModel(model: ModelConfig, origin: string, _load: Load): Model {
  return model.respond ? pageModel(model, model.respond) : anthropicModel(model, origin);
}
