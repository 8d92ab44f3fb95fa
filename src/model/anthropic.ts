import { BaseAnthropic } from '@anthropic-ai/sdk/client';
import { APIConnectionError, APIError } from '@anthropic-ai/sdk/core/error';
import type { RawMessageStreamEvent } from '@anthropic-ai/sdk/resources/messages/messages';
import type { ModelConfig } from '../protocol/config.js';
import type { ModelRequest, Turn } from '../protocol/content.js';
import { AgentError, messageOf } from '../protocol/errors.js';
import { readMessage } from './anthropic-stream.js';
import { explainNoAnswer, explainRefusal } from './failures.js';
import { once, toJson } from './json.js';
import { resolveKey } from './key.js';
import { outputLimits, transient, type Model } from './model.js';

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
  const { origin: host, pathname, search } = new URL(config.baseURL ?? 'https://api.anthropic.com');
  const baseURL = host + pathname.replace(/(\/v1(\/messages)?)?\/*$/, '');
  /** Without the query, which may hold a token, since errors quote it. */
  const url = `${baseURL}/v1/messages`;
  const client = new BaseAnthropic({
    baseURL,
    fetch: (_, init) => fetch(url + search, init),
    streamIdleTimeout: SILENCE_MS,
    apiKey: 'set for each request',
    dangerouslyAllowBrowser: true,
    maxRetries: 0,
    openTelemetry: false,
    logLevel: 'off',
  });
  let known = false;

  function body({ system, tools, messages, maxTokens = limits.usual }: ModelRequest): string {
    const settings = toJson({
      model: id,
      max_tokens: maxTokens,
      stream: true,
      // Left out, the notes between tool calls would arrive as empty thinking blocks.
      thinking: current ? { type: 'adaptive', display: 'summarized' } : undefined,
      output_config: effort && { effort },
      cache_control: CACHE,
      tools: tools.length ? tools : undefined,
      system: [{ type: 'text', text: system, cache_control: CACHE }],
    });
    return `${settings.slice(0, -1)},"messages":[${messages.map(turnJson).join()}]}`;
  }

  return {
    id: `anthropic:${id}`,
    name: { provider: 'anthropic', model: id },
    contextWindow,
    maxTokens: limits,

    async generate(request, signal, onDelta) {
      const key = await resolveKey(config, signal);
      let type: string | null | undefined;
      try {
        const { data, response } = await client
          .post<AsyncIterable<RawMessageStreamEvent>>('/v1/messages', {
            body: body(request),
            headers: {
              'content-type': 'application/json',
              authorization: key ? `Bearer ${key}` : null,
              ...config.headers,
            },
            stream: true,
            signal,
          })
          .withResponse();
        known = true;
        type = response.headers.get('content-type');
        const reply = await readMessage(data, onDelta);
        if (reply) return reply;
      } catch (error) {
        signal.throwIfAborted();
        if (error instanceof APIError && !(error instanceof APIConnectionError)) {
          const { status, headers, type, errorCode } = error as APIError;
          const said = error.apiMessage ?? error.message.replace(/^\d+ | \(path: [^)]*\)$/g, '');
          const message = key ? said.replaceAll(key, '[key]') : said;
          known = true;
          throw explainRefusal(
            url,
            { status, headers, type, code: errorCode, message },
            typeof config.apiKey === 'function',
          );
        }
        if (type === undefined) {
          if (error instanceof APIConnectionError) throw await explainNoAnswer(url, origin, known);
          throw new AgentError(
            'invalid_options',
            `The request could not be made (${messageOf(error)}). Check model.headers.`,
          );
        }
      }
      signal.throwIfAborted();
      if (type?.includes('event-stream')) {
        throw transient(
          'bad_response',
          `The reply from ${url} broke off before its end. Check the connection, then retry.`,
        );
      }
      throw transient(
        'bad_response',
        `${url} answered with ${type?.includes('html') ? 'an HTML page' : type}, not a stream of events. Check that model.baseURL is a model endpoint, and that no log-in page or fallback route catches it.`,
        { times: 1 },
      );
    },
  };
}
