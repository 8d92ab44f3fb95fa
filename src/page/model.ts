import type { ModelConfig, PageModelReply } from '../protocol/config.js';
import type { Delta, ModelRequest } from '../protocol/content.js';
import { absolute, invalid, onlyKeys } from './invalid.js';

/** Which model to call, and where. */
export interface ModelOptions {
  /** `anthropic` (the default) speaks the Messages API, and `openai` chat completions. */
  provider?: ModelConfig['provider'];
  /** Default: `claude-sonnet-5-6` with `anthropic`. */
  id?: string;
  /** Your endpoint; it may be relative to the page. Default: the provider's own, which needs `apiKey`. */
  baseURL?: string;
  /** The visitor's own key, or a function that gives one for each request. It is kept in memory alone. */
  apiKey?: string | (() => string | Promise<string>);
  headers?: Record<string, string>;
  effort?: ModelConfig['effort'];
  /** Output tokens for each reply. Default: 32,000, or a quarter of the window if that is less. */
  maxTokens?: number;
  /** Default: 1,000,000 for Claude 4.6 and later, 128,000 with `openai`, else 200,000. */
  contextWindow?: number;
  /** How long the endpoint may be silent before a request is sent again. Default: 2 minutes, or 10 with `openai`. */
  timeoutMs?: number;
  /** Fields for each request's body, such as `temperature`. They replace deeptab's, and `undefined` leaves one out. */
  extraBody?: Record<string, unknown>;
  /** A model that runs on the page, in place of an endpoint. `emit` streams its reply. */
  respond?: (
    request: ModelRequest,
    call: { signal: AbortSignal; emit: (delta: Delta) => void },
  ) => PageModelReply | Promise<PageModelReply>;
}

/** Fills in the default id and makes `baseURL` absolute. Throws `invalid_options` for an unknown key or a bad limit. */
export function toModel(model: ModelOptions): ModelConfig {
  const { provider = 'anthropic', baseURL, respond } = Object(model) as ModelOptions;
  const { id = provider === 'anthropic' && !respond ? 'claude-sonnet-5-6' : 'default' } = Object(model) as ModelOptions;
  if (!model || typeof model !== 'object' || (provider !== 'anthropic' && provider !== 'openai'))
    throw invalid('model must be an object whose provider is "anthropic" or "openai".');
  onlyKeys(
    model,
    'model',
    'provider id baseURL apiKey headers effort maxTokens contextWindow timeoutMs extraBody respond',
  );
  if (respond && typeof respond !== 'function') throw invalid('model.respond must be a function.');
  for (const key of ['maxTokens', 'contextWindow', 'timeoutMs'] as const) {
    const value = model[key];
    if (value !== undefined && !(Number.isInteger(value) && value > 0 && value < 2 ** 31))
      throw invalid(`model.${key} must be a positive whole number, under two billion.`);
  }
  return { ...(model as ModelConfig), id, baseURL: baseURL ? absolute(baseURL, 'model.baseURL') : undefined };
}
