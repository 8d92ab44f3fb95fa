import type { ModelConfig, PageModelReply } from '../protocol/config.js';
import type { Delta, ModelRequest } from '../protocol/content.js';
import { absolute, invalid, onlyKeys } from './invalid.js';

/** Which model to call, and where. */
export interface ModelOptions {
  provider?: ModelConfig['provider'];
  /** Default: `claude-sonnet-5-6`. */
  id?: string;
  /** Your endpoint; it may be relative to the page. Default: the provider's own, which needs `apiKey`. */
  baseURL?: string;
  /** The visitor's own key, or a function that gives one for each request. It is kept in memory alone. */
  apiKey?: string | (() => string | Promise<string>);
  headers?: Record<string, string>;
  effort?: ModelConfig['effort'];
  /** Output tokens for each reply. Default: 32,000, or a quarter of the window if that is less. */
  maxTokens?: number;
  /** Default: 1,000,000 for Claude 4.6 and later, else 200,000. */
  contextWindow?: number;
  /** A model that runs on the page, in place of an endpoint. `emit` streams its reply. */
  respond?: (
    request: ModelRequest,
    call: { signal: AbortSignal; emit: (delta: Delta) => void },
  ) => PageModelReply | Promise<PageModelReply>;
}

export function toModel(model: ModelOptions): ModelConfig {
  const { id = 'claude-sonnet-5-6', provider = 'anthropic', baseURL } = model;
  if (typeof model !== 'object' || provider !== 'anthropic')
    throw invalid('model must be an object whose provider is "anthropic".');
  onlyKeys(model, 'model', 'provider id baseURL apiKey headers effort maxTokens contextWindow respond');
  for (const key of ['maxTokens', 'contextWindow'] as const) {
    const value = model[key];
    if (value !== undefined && !(Number.isInteger(value) && value > 0))
      throw invalid(`model.${key} must be a positive whole number.`);
  }
  return { ...(model as ModelConfig), id, baseURL: baseURL ? absolute(baseURL, 'model.baseURL') : undefined };
}
