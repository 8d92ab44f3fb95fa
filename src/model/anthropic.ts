import { BaseAnthropic } from '@anthropic-ai/sdk/client';
import { APIConnectionError, APIConnectionTimeoutError, APIError } from '@anthropic-ai/sdk/core/error';
import type { ModelConfig } from '../protocol/config.js';
import type { ModelRequest, Turn } from '../protocol/content.js';
import { readMessage } from './anthropic-stream.js';
import { Endpoint, unsendable } from './endpoint.js';
import { watchSilence } from './events.js';
import { once, toJson, withMessages } from './json.js';
import { resolveKey } from './key.js';
import { outputLimits, type Model } from './model.js';
import { routeOf } from './routes.js';

const CACHE = { type: 'ephemeral' };
/** The service sends pings, so a stream that is silent for this long is lost. */
const SILENCE_MS = 120_000;
const turnJson = once<Turn>(toJson);

/** A model behind the Messages API. `origin` is the page's. */
export function anthropicModel(config: ModelConfig, origin: string): Model {
  const { id, effort } = config;
  // Claude 4.6 and later think adaptively and have a window of a million tokens.
  const current = /claude-[a-z]+-(4-[6-9]|[5-9])(?!\d)/.test(id);
  const contextWindow = config.contextWindow ?? (current ? 1_000_000 : 200_000);
  const limits = outputLimits(contextWindow, config.maxTokens);
  const url = routeOf('anthropic', config.baseURL);
  const endpoint = new Endpoint(url, config, origin);
  const silenceMs = config.timeoutMs ?? SILENCE_MS;
  const client = new BaseAnthropic({
    baseURL: url.origin,
    fetch: (_, init) => endpoint.post(init),
    timeout: silenceMs,
    apiKey: 'set for each request',
    dangerouslyAllowBrowser: true,
    maxRetries: 0,
    openTelemetry: false,
    logLevel: 'off',
  });

  function body({ system, tools, messages, maxTokens = limits.usual }: ModelRequest): string {
    const settings = {
      model: id,
      max_tokens: maxTokens,
      stream: true,
      // Left out, the notes between tool calls would arrive as empty thinking blocks.
      thinking: current ? { type: 'adaptive', display: 'summarized' } : undefined,
      output_config: effort && { effort },
      cache_control: CACHE,
      tools: tools.length ? tools : undefined,
      system: [{ type: 'text', text: system, cache_control: CACHE }],
      ...config.extraBody,
    };
    return withMessages(settings, messages.map(turnJson));
  }

  return {
    id: `anthropic:${id}`,
    name: { provider: 'anthropic', model: id },
    contextWindow,
    maxTokens: limits,

    async generate(request, signal, onDelta) {
      const key = await resolveKey(config, signal);
      const watch = watchSilence(signal, silenceMs);
      let type: string | null | undefined;
      try {
        const response = await client
          .post('/v1/messages', {
            body: body(request),
            headers: {
              'content-type': 'application/json',
              authorization: key ? `Bearer ${key}` : null,
              ...config.headers,
            },
            stream: true,
            signal: watch.signal,
          })
          .asResponse();
        type = response.headers.get('content-type');
        const reply = await readMessage(response, onDelta, watch.heard);
        if (reply) return reply;
      } catch (error) {
        signal.throwIfAborted();
        if (watch.isSilent() || error instanceof APIConnectionTimeoutError) throw endpoint.silent();
        if (error instanceof APIError && !(error instanceof APIConnectionError)) {
          const { status, headers, type, errorCode } = error as APIError;
          const message = error.apiMessage ?? error.message.replace(/^\d+ | \(path: [^)]*\)$/g, '');
          throw endpoint.refused({ status, headers, type, code: errorCode, message }, key);
        }
        if (type === undefined)
          throw error instanceof APIConnectionError ? await endpoint.unanswered() : unsendable(error);
      } finally {
        watch.end();
      }
      signal.throwIfAborted();
      throw endpoint.cut(type);
    },
  };
}
