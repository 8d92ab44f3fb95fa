import type { ModelConfig } from '../protocol/config.js';
import type { JsonSchema, ModelRequest } from '../protocol/content.js';
import { Endpoint, unsendable } from './endpoint.js';
import { watchSilence } from './events.js';
import type { Refusal } from './failures.js';
import { withMessages } from './json.js';
import { resolveKey } from './key.js';
import type { Model } from './model.js';
import { toMessages } from './openai-messages.js';
import { readCompletion } from './openai-stream.js';
import { limitFieldOf, routeOf } from './routes.js';

/** These servers send no pings, and a reasoning model or a local one can be silent for minutes. */
const SILENCE_MS = 600_000;

/** OpenAI refuses an object's schema that has no `properties`. */
function toParameters(schema: JsonSchema, patterns: boolean): unknown {
  const whole = { properties: {}, ...schema };
  if (patterns) return whole;
  return JSON.parse(
    JSON.stringify(whole, (key, value) => (key === 'pattern' && typeof value === 'string' ? undefined : value)),
  );
}

/** Makes the `generate` of a model behind chat completions. `origin` is the page's. */
export function chatCompletions(config: ModelConfig, origin: string): Model['generate'] {
  const url = routeOf('openai', config.baseURL);
  const endpoint = new Endpoint(url, config, origin);
  let limitField: string | undefined = limitFieldOf(url);
  /** llama.cpp makes a grammar of the schemas, and can read only some patterns. The gate checks them all the same. */
  let patterns = true;

  function body({ system, tools, messages, maxTokens }: ModelRequest): string {
    const functions = tools.map(({ name, description, input_schema }) => ({
      type: 'function',
      function: { name, description, parameters: toParameters(input_schema, patterns) },
    }));
    const settings = {
      model: config.id,
      ...(limitField && { [limitField]: maxTokens }),
      stream: true,
      stream_options: { include_usage: true },
      reasoning_effort: config.effort,
      tools: tools.length ? functions : undefined,
      ...config.extraBody,
    };
    return withMessages(settings, toMessages(system, messages));
  }

  /** How to state the output limit after this refusal of a request that stated it as `sent`. */
  function mendedField({ status, message }: Refusal, sent?: string): string | undefined {
    if (status !== 400 && status !== 422) return sent;
    if (sent === 'max_tokens' && /use .max_completion_tokens/i.test(message)) return 'max_completion_tokens';
    // A limit that deeptab chose and the model cannot give is left to the server.
    const tooMany = /max_(completion_|new_)?tokens|in the (completion|output)|output tokens/i.test(message);
    return tooMany && !config.maxTokens ? undefined : sent;
  }

  return async function generate(request, signal, onDelta) {
    const key = await resolveKey(config, signal);
    const [sent, withPatterns] = [limitField, patterns];
    let init: RequestInit;
    try {
      const headers = new Headers({
        'content-type': 'application/json',
        ...(key && { authorization: `Bearer ${key}` }),
      });
      for (const [name, value] of Object.entries(config.headers ?? {})) headers.set(name, value);
      init = { method: 'POST', headers, body: body(request) };
    } catch (error) {
      throw unsendable(error);
    }

    const watch = watchSilence(signal, config.timeoutMs ?? SILENCE_MS);
    const response = await endpoint.post({ ...init, signal: watch.signal }).catch(() => {});
    const outcome = response && (await readCompletion(response, onDelta, watch.heard));
    watch.end();
    signal.throwIfAborted();

    if (outcome && 'content' in outcome) return outcome;
    if (outcome) {
      const mended = mendedField(outcome, sent);
      if (mended !== sent) limitField = mended;
      else if (withPatterns && /schema conversion|parse grammar/i.test(outcome.message)) patterns = false;
      else throw endpoint.refused(outcome, key);
      return generate(request, signal, onDelta);
    }
    if (watch.isSilent()) throw endpoint.silent();
    throw response ? endpoint.cut(response.headers.get('content-type')) : await endpoint.unanswered();
  };
}
